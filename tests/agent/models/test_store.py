"""Choosing and downloading a local model, against a hub on loopback."""

import hashlib

import pytest
from huggingface_hub import constants

from agent.errors import CitewalkError
from agent.models import local
from agent.models.catalogue import LOCAL_MODELS
from tests.support.quiet import Quiet
from tests.support.site import Response, Site

CONTENT = b"GGUF" + bytes(6_000_000)


@pytest.fixture
def hub(site, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(local, "suited_to_machine", lambda: list(LOCAL_MODELS))
    move_hub(monkeypatch, site.url)
    return site


def move_hub(monkeypatch, url):
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")


def serve(hub, name, status=200, content=CONTENT):
    build = LOCAL_MODELS[name].download.build
    headers = {"etag": f'"{hashlib.sha256(CONTENT).hexdigest()}"', "x-repo-commit": "a" * 40}
    hub.pages[f"/{build.repository}/resolve/{build.revision}/{build.name}"] = Response(content, status, headers)


def go_offline(monkeypatch):
    with Site() as closed:
        move_hub(monkeypatch, closed.url)


@pytest.mark.parametrize("status", [403, 404])
def test_a_refusal_is_told_and_the_next_model_is_taken(hub, status):
    serve(hub, "4b", status)
    serve(hub, "2b")
    name, _, path = local.choose_local("", watcher := Quiet())
    assert (name, path.read_bytes()) == ("2b", CONTENT)
    assert watcher.notices == [f"The model hub refused Qwen3.5 4B (HTTP {status}). Using Qwen3.5 2B for this run."]
    assert (watcher.progress[-1].done, watcher.progress[-1].total) == (len(CONTENT), len(CONTENT))


def test_an_outage_is_no_reason_to_download_a_worse_model(hub):
    serve(hub, "4b", 503)
    serve(hub, "2b")
    with pytest.raises(CitewalkError, match=r"HTTP 503.*Qwen3.5 4B \(2.7 GB\)"):
        local.choose_local("", Quiet())
    assert not any("2B" in request.path for request in hub.requests)


def test_with_no_network_the_best_downloaded_model_is_used(hub, monkeypatch):
    for name in ("tiny", "2b"):
        serve(hub, name)
        local.choose_local(name, Quiet())
    go_offline(monkeypatch)
    assert local.choose_local("", Quiet())[0] == "2b"


def test_with_no_network_and_no_model_the_way_out_is_named(hub, monkeypatch):
    go_offline(monkeypatch)
    with pytest.raises(CitewalkError, match=r"No network connection.*--docs"):
        local.choose_local("", Quiet())


def test_a_model_chosen_by_name_is_never_swapped(hub):
    serve(hub, "tiny")
    with pytest.raises(CitewalkError, match=r"refused Qwen3\.5 2B"):
        local.choose_local("2b", Quiet())


def test_a_damaged_download_is_deleted(hub):
    serve(hub, "2b", content=CONTENT[:-1] + b"x")
    with pytest.raises(CitewalkError, match="failed its checksum"):
        local.choose_local("2b", Quiet())
    serve(hub, "2b")
    assert local.choose_local("2b", Quiet())[2].read_bytes() == CONTENT


def test_without_the_ranker_it_says_so_once_and_ranks_by_words(hub, citewalk, docs):
    status, output, progress = citewalk("read", docs / "ferry.md", "--focus", "ferry cost", "--focus", "ferry time")
    assert (status, output.count("12 crowns"), progress.count("ranked by their words alone")) == (0, 2, 1)
