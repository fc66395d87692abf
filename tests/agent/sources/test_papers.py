from functools import partial

import pytest

from agent.sources import chosen
from agent.sources.papers import Papers
from tests.support.documents import pdf
from tests.support.model_server import DONE, plan, step
from tests.support.site import Response

FEED = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>http://arxiv.org/abs/2401.00001v1</id>
<title>Lamp rotation
 and lighthouse range</title><summary>Faster lamps shorten a lighthouse's range.</summary>
<published>2024-01-02T00:00:00Z</published><author><name>Author One</name></author></entry></feed>"""


@pytest.fixture(autouse=True)
def services(site, monkeypatch):
    monkeypatch.setattr(chosen, "Papers", partial(Papers, openalex=f"{site.url}/works", arxiv=f"{site.url}/arxiv"))
    work = {
        "id": "https://openalex.org/W1",
        "doi": "https://doi.org/10.1000/lens",
        "title": "Lenses and lighthouse range",
        "publication_date": "2021-03-04",
        "authorships": [{"author": {"display_name": f"Author {letter}"}} for letter in "ABC"],
        "primary_location": {"source": {"display_name": "Optics Notes"}},
        "best_oa_location": {"pdf_url": f"{site.url}/free"},
        "abstract_inverted_index": {"range.": [4], "Lenses": [0], "double": [1], "a": [2], "lighthouse's": [3]},
    }
    site.pages |= {"/works": {"results": [work]}, "/arxiv": FEED, "/free": pdf([["We tested 14 lenses."]])}


def test_papers_carry_their_reference(search, site):
    seen = search("lighthouse range after:2020-01-01", "--source", "papers", "--allow-host", site.host)["observation"]
    assert "(Author A et al. 2021 > doi:10.1000/lens, Optics Notes)" in seen
    assert "Lenses double a lighthouse's range." in seen
    assert "From Lamp rotation and lighthouse range (2024-01-02)" in seen
    queries = {request.path: request.query for request in site.requests}
    assert queries["/works"]["filter"] == "from_publication_date:2020-01-01"
    assert queries["/arxiv"]["search_query"].startswith(
        "all:lighthouse AND all:range AND submittedDate:[202001010000 TO"
    )


def test_one_service_is_enough_and_read_opens_the_free_pdf(ask, model, site):
    site.pages["/arxiv"] = Response("", 429)
    model.script(
        plan(step("papers", "lighthouse range")), plan(step("read", f"{site.url}/free", "How many lenses?")), DONE
    )
    searched, opened = ask("Lenses?", "--source", "papers", "--allow-host", site.host)["steps"]
    assert f"{site.url}/free" in searched["observation"]
    assert "(page 1) We tested 14 lenses." in opened["observation"]
