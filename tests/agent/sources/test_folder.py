import pytest

from tests.support.documents import encrypted_pdf, pdf
from tests.support.model_server import DONE, plan, step


def test_the_index_follows_added_changed_and_deleted_files(search, docs):
    assert "Indexing files" in search("ferry", "--docs", docs)["progress"]
    assert search("ferry", "--docs", docs)["progress"] == ""
    (docs / "ferry.md").write_text(
        "# Ferry\n\nThe ferry to the island leaves at 9 every morning and costs 15 crowns.\n"
    )
    (docs / "bus.pdf").write_bytes(pdf([["Nothing on this page."], ["The bus meets the ferry."]]))
    (docs / "lighthouse.md").unlink()
    seen = search("ferry bus lighthouse", "--docs", docs, "--chars", 2_000)["observation"]
    assert "15 crowns" in seen
    assert "(page 2) The bus meets the ferry." in seen
    assert "Skerry" not in seen


def test_ignored_files_are_skipped_and_unreadable_ones_are_listed(search, docs):
    (docs.parent / ".git").mkdir()
    (docs.parent / ".gitignore").write_text("*.log\n")
    (docs / "sub").mkdir()
    (docs / "sub/.gitignore").write_text("*.txt\n!kept.txt\n")
    for name in ("a.log", "sub/a.txt", "sub/kept.txt", ".hidden.md"):
        (docs / name).write_text(f"A walrus lives in {name}.")
    (docs / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\x00\x00\x00\rwalrus")
    (docs / "locked.pdf").write_bytes(encrypted_pdf())
    seen = search("walrus", "--docs", docs, "--chars", 2_000)
    assert [passage["text"] for passage in seen["passages"]] == ["A walrus lives in sub/kept.txt."]
    assert "1 file could not be read: locked.pdf (The PDF is encrypted" in seen["progress"]


def test_a_folder_that_git_ignores_can_still_be_named(search, docs):
    (docs.parent / ".git").mkdir()
    (docs.parent / ".gitignore").write_text("docs/\n")
    assert "12 crowns" in search("ferry", "--docs", docs)["observation"]


def test_a_folder_with_nothing_to_read_is_an_error(search, tmp_path):
    (tmp_path / "empty").mkdir()
    seen = search("ferry", "--docs", tmp_path / "empty")
    assert seen["exit"] == 1
    assert "holds no file that can be read" in seen["progress"]


def test_a_query_is_never_search_syntax(search, docs):
    assert "12 crowns" in search('ferry" OR (cost* NEAR -x: ^', "--docs", docs)["observation"]


def test_copies_are_dropped_but_a_page_that_disagrees_is_kept(search, docs):
    for name, height in (("copy", 41), ("other", 44)):
        (docs / f"{name}.md").write_text((docs / "lighthouse.md").read_text().replace("41", str(height)))
    seen = search("How tall is the Skerry Lighthouse?", "--docs", docs)["observation"]
    assert (seen.count("41 metres"), seen.count("44 metres")) == (1, 1)


def test_a_page_that_says_the_opposite_is_not_a_copy(search, docs):
    for name, word in (("basic", ""), ("trial", "not ")):
        (docs / f"{name}.txt").write_text(
            f"Customers are {word}allowed to export " + "their own stored data from the account page " * 4
        )
    assert len(search("can customers export data", "--docs", docs)["passages"]) == 2


@pytest.mark.parametrize(
    ("stored", "typed"),
    [("re\u0301sume\u0301.md", "résumé.md"), ("two  spaces.md", "two spaces.md"), ("ok.md", "OK.md")],
)
def test_a_file_is_read_by_its_name_as_a_model_gives_it_back(ask, model, docs, stored, typed):
    (docs / stored).write_text("The keeper's cat is called Pilot.")
    model.script(plan(step("read", typed, "the cat's name")), DONE)
    assert "Pilot" in ask("What is the cat called?", "--docs", docs)["steps"][0]["observation"]
