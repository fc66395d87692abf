"""Asking for a model, sources or a depth inside the app. Each returns the settings to change, or nothing."""

import importlib
import os

from textual.app import App

from agent.settings import DEPTHS, Settings
from agent.threads import in_thread
from tui.panes.first_run import offer_line
from tui.screens.dialogs import Chooser, Form

Changes = dict[str, object]


async def model(app: App[None], _: Settings) -> Changes:
    discovery = await in_thread(importlib.import_module, "agent.discovery")
    offers = [await in_thread(discovery.embedded_offer), *await discovery.other_offers()]
    choices = [(offer.model, offer_line(offer).plain, "") for offer in offers]
    return await named_model(app, await app.push_screen_wait(Chooser("Model", choices, open_ended=True)))


async def named_model(app: App[None], chosen: str | None) -> Changes:
    """For a provider, go on to ask which of its models."""
    from agent.discovery import models_of

    if chosen and chosen.endswith(":"):
        choices = [(name, name, "") for name in await models_of(chosen[:-1])]
        name = await app.push_screen_wait(Chooser(f"Which model of {chosen[:-1]}?", choices, open_ended=True))
        chosen = name and chosen + name
    return {"model": chosen, "base_url": None} if chosen else {}


async def sources(app: App[None], settings: Settings) -> Changes:
    fields = {
        "Sources, with commas: web, searxng=URL, brave, tavily, wikipedia, papers": ", ".join(settings.sources),
        f"Files and folders, with {os.pathsep} between them (tab gets here)": os.pathsep.join(settings.docs),
    }
    if not (typed := await app.push_screen_wait(Form("Sources", fields))):
        return {}
    source, docs = (
        [item.strip() for item in text.split(sign) if item.strip()]
        for text, sign in zip(typed, (",", os.pathsep), strict=True)
    )
    return {"source": source, "docs": docs}


async def depth(app: App[None], _: Settings) -> Changes:
    choices = [
        (str(name), f"{name:<9} up to {limits.steps} steps and {limits.answer_words:,} words", "")
        for name, limits in DEPTHS.items()
    ]
    return {"depth": chosen} if (chosen := await app.push_screen_wait(Chooser("Depth", choices))) else {}
