"""Looking at the app as a user does."""

import asyncio

from agent.session import Session
from agent.settings import load_settings
from tui.app import Citewalk


def app_for(model, question="", **flags):
    settings = load_settings({"base_url": f"{model.url}/v1", "model": "scripted", **flags})
    return Citewalk(Session(settings), {}, question=question)


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def shown(app, *texts, seconds=60):
    """Wait until all the texts are on screen, and return the screen."""
    try:
        async with asyncio.timeout(seconds):
            while not all(text in screen_text(app) for text in texts):
                await asyncio.sleep(0.03)
    except TimeoutError:
        raise AssertionError(f"{texts} never appeared on:\n{screen_text(app)}") from None
    return screen_text(app)
