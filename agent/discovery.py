"""The models that the user could choose from on this machine."""

import asyncio
import os
from contextlib import suppress

import httpx2

from agent.errors import CitewalkError
from agent.models import store
from agent.models.catalogue import LOCAL_MODELS, size_text, suited_to_machine
from agent.models.providers import PROVIDERS, url_of
from agent.records import Record
from agent.settings import api_key
from agent.text import one_line

_LOCAL_PATIENCE_SECONDS = 1
_HOSTED_PATIENCE_SECONDS = 8


class Offer(Record, frozen=True):
    model: str
    """A value for the `model` setting. One that ends in a colon is a provider, whose model is still to be named."""
    description: str


def names_its_own_server(model: str) -> bool:
    return model.partition(":")[0] in ("local", "none", *PROVIDERS)


def embedded_offer() -> Offer:
    download = LOCAL_MODELS[suited_to_machine()[0]].download
    cost = "already downloaded" if store.downloaded(download) else f"a {size_text(download.megabytes)} download"
    return Offer("local", f"{download.title}, runs on this machine; {cost}")


async def other_offers() -> list[Offer]:
    """No hosted provider is contacted: that its key is set is enough."""
    servers = [name for name, provider in PROVIDERS.items() if provider.own_machine]
    served = await asyncio.gather(*map(models_of, servers))
    running = [
        Offer(f"{name}:", f"running here, with {', '.join(models[:3])}")
        for name, models in zip(servers, served, strict=True)
        if models
    ]
    hosted = ((name, provider.key_variable) for name, provider in PROVIDERS.items() if not provider.own_machine)
    keyed = [Offer(f"{name}:", f"hosted; {variable} is set") for name, variable in hosted if os.environ.get(variable)]
    return [*running, *keyed, Offer("none", "no model; quotes the best passages")]


async def models_of(name: str) -> list[str]:
    """Empty when the provider does not say."""
    if not (provider := PROVIDERS.get(name)):
        return []
    patience = _LOCAL_PATIENCE_SECONDS if provider.own_machine else _HOSTED_PATIENCE_SECONDS
    with suppress(httpx2.HTTPError, httpx2.InvalidURL, CitewalkError, ValueError, LookupError, TypeError):
        key = api_key(provider.key_variable)
        headers = {"authorization": f"Bearer {key}"} if key else {}
        async with httpx2.AsyncClient(trust_env=not provider.own_machine, timeout=patience, headers=headers) as client:
            listing = (await client.get(f"{url_of(name).rstrip('/')}/models")).json()["data"]
        return sorted(one_line(entry["id"]).removeprefix("models/") for entry in listing)
    return []
