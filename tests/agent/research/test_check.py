import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.marks import labels_in
from agent.report import joined
from agent.research.answering.pieces import Splitter
from agent.research.policy import SMALL
from tests.support.checking import checked
from tests.support.model_server import DONE, label, plan, step

PASSAGES = {
    1: "The Skerry Lighthouse is 41 metres tall and was first lit in 1899. Its lamp turns every five minutes.",
    2: "The Varde Lighthouse is 28 metres tall. It cost 1,587,000 crowns and has 1,600 bricks in its lantern.",
    3: 'The keeper wrote that "the sea never sleeps on this reef". The coast has gulls, terns and puffins.',
    4: "The ferry takes 200 passengers. Read argv[1] for the route. Times are at https://ferry.example/times.",
    5: "Revenue was 40 million in 2019 and 50 million in 2020. The firm has 120 staff in Oslo and 80 in Bergen.",
    6: "Since Python 3.11, the 150 watts lamp works at -40 °C, with a range of [0, 255]. It was sold on 3 March 1902.",
}


def text(answer, **options):
    return joined(tuple(checked(answer, PASSAGES, **options)))


@pytest.mark.parametrize(
    "answer",
    [
        "The Skerry lamp turns every 5 minutes [1].",
        "The Skerry lamp turns every 300 seconds [1].",
        "Revenue rose 25%, from 40 to 50 million [5].",
        "The firm has 120 staff in Oslo and 80 in Bergen [5]. Oslo has 60% of the staff [5].",
        "The Varde Lighthouse cost 1.6M crowns [2].",
        "The lamp works at 40 °C below zero, or -40 °F [6].",
        "The sources do not give a height for 2024.",
        "Les sources ne précisent pas qui a construit le phare.",
        "Yes [1].",
        "Run it so:\n\n    first = lamps[0]\n    sleep(45)",
        "Skerry is about 135 feet tall [1].",
        "The Varde lantern has 1600 bricks [2].",
        "The Varde Lighthouse cost 1.6 million crowns [2].",
        "The Varde Lighthouse cost about 1,600,000 crowns [2].",
        "Skerry is 41 m tall [1] and Varde is 28 m [2], a difference of 13 m.",
        "Skerry is 13 metres taller than Varde [1][2].",
        "Skerry (41 m) is 46% taller than Varde (28 m) [1][2].",
        "The coast has three kinds of bird: gulls, terns and puffins [3].",
        "Skerry was first lit in 1899, 128 years ago [1].",
        "As of 2 January 2027, Skerry is 41 metres tall [1].",
        "The keeper wrote that “The sea never sleeps … this reef” [3].",
        "Ferry times are at https://ferry.example/times [4].",
        "7. Skerry is 41 metres tall [1].\n8. Varde is 28 metres tall [2].",
        "## 99 facts\n\n```python\nx = data[7] + 12345\n```",
        "Read `argv[1]` or `rows[250]` for the ferry route [4].",
        "The passages do not say who designed the towers.",
        "Der Leuchtturm Skerry ist 41 Meter hoch und wurde 1899 in Betrieb genommen [1].",
        "ヴァルデ灯台の高さは28メートルです [2]。",
        "| Tower | Height |\n|---|---|\n| Skerry | 41 m [1] |\n| Varde | 28 m [2] |\n| Total | 69 m |",
    ],
)
def test_what_the_passages_support_is_left_as_it_is(answer):
    assert text(answer) == answer


@pytest.mark.parametrize(
    ("answer", "mended"),
    [
        ("Skerry is 41 metres tall.", "Skerry is 41 metres tall [1]."),
        ("Skerry is 41 metres tall [99].", "Skerry is 41 metres tall [1]."),
        ("Skerry is 41 metres tall [2].", "Skerry is 41 metres tall [1]."),
        ("The coast has gulls and puffins [4].", "The coast has gulls and puffins [3]."),
        ("Skerry is 41 m tall and Varde 28 m [1, 2].", "Skerry is 41 m tall and Varde 28 m [1][2]."),
        ("Skerry is 41 m tall and Varde 28 m [1-3].", "Skerry is 41 m tall and Varde 28 m [1][2]."),
        ("Skerry is 41 m tall and Varde 28 m [1].", "Skerry is 41 m tall and Varde 28 m [1][2]."),
        ("The lamp has a range of [0, 255] [6].", "The lamp has a range of `[0, 255]` [6]."),
        ("Skerry is 41 metres tall [passage 1].", "Skerry is 41 metres tall [1]."),
        ("Skerry is 41 metres tall [1](https://made.up/x).", "Skerry is 41 metres tall [1]."),
        ("Skerry is 41 metres tall [1]. max_lux is 777 [1].", "Skerry is 41 metres tall [1]."),
        ("The lamp was sold on 3 May 1902 [6].", "The lamp was sold on 3 May 1902 *(uncited)*."),
        (
            "The sources do not say, but pirates burned the old tower down.",
            "The sources do not say, but pirates burned the old tower down *(uncited)*.",
        ),
        ("Read argv[1] for the route.", "Read `argv[1]` for the route [4]."),
        ("Skerry is 41 metres tall [1].\n\nSources:\n[1]: https://made.up/", "Skerry is 41 metres tall [1]."),
        ("Many painters adore stormy sunsets [1].", "Many painters adore stormy sunsets *(uncited)*."),
        ("Skerry was first lit by Nansen [1].", "Skerry was first lit by Nansen *(uncited)*."),
        ("The Skerry Lighthouse has 200 steps [1].", "The Skerry Lighthouse has 200 steps *(uncited)*."),
    ],
)
def test_citations_are_mended(answer, mended):
    assert text(answer) == mended


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Skerry is 43 metres tall [1].", "number 43"),
        ("The lamp works at 40 °C [6].", "number 40"),
        ("The lamp needs Python 3.1 [6].", "number 3.1"),
        ("The lamp is 150 metres tall [6].", "number 150"),
        ("It was painted by the 17 keepers [1].", "number 17"),
        ("Skerry was first lit in 1900 [1].", "number 1900"),
        ("The lamp turns every seven minutes [1].", "number seven"),
        ("The lamp turns every five seconds [1].", "number five"),
        ("The lamp turns every `90s` [1].", "number 90"),
        ("Varde cost 1.6 billion crowns [2].", "number 1.6"),
        ("Skerry is 15 metres taller than Varde [1][2].", "number 15"),
        ("The passages do not say, but it has 77 steps.", "number 77"),
        ('The keeper wrote that "the sea is a cruel master" [3].', "quotation"),
        ("See https://ferry.example/prices for more [4].", "address"),
        ("See [the guide](https://made.up/guide) [4].", "address"),
        ("See [this](javascript:alert) [4].", "address"),
        ("Write to keeper@made.up about the ferry [4].", "address"),
    ],
)
def test_what_no_passage_holds_is_withheld(answer, reason):
    (part,) = checked(answer, PASSAGES)
    assert reason in part.withheld


def test_the_questions_own_figure_is_not_cited_to_a_passage_that_differs():
    question = "Is Skerry 55 metres tall?"
    assert text("Skerry is 55 metres tall [1].", question=question) == "Skerry is 55 metres tall *(uncited)*."
    assert text(denial := "Skerry is not 55 metres tall [1].", question=question) == denial


def test_the_layout_survives_a_withheld_sentence():
    assert text(
        "Facts:\n\n- Skerry has 77 steps. It is 41 metres tall [1].\n- Varde has 88 steps.\n- Varde is 28 metres tall [2]."
    ) == ("Facts:\n\n- It is 41 metres tall [1].\n- Varde is 28 metres tall [2].")
    assert text("| Tower | Height | Lit |\n|---|---|---|\n| Skerry | 47 m [1] | 1899 |").endswith(
        "| Skerry | — | 1899 [1] |"
    )


@pytest.mark.parametrize("answer", ["Many painters adore stormy sunsets.", "Skerry is tall.", "The text does not say."])
def test_a_small_models_weak_sentence_is_withheld(answer):
    assert text(answer, policy=SMALL, question="How tall is Skerry?") == ""


MARKDOWN = st.lists(
    st.sampled_from([*'\n |#-`"', "\n\n", "```", "It is 41", ". ", "e.g. ", "[1]", "[9]", "1. ", "Skerry", "**", "。"])
).map("".join)


@given(MARKDOWN, st.integers(1, 9))
def test_streaming_gives_the_same_pieces_as_the_whole(answer, size):
    splitter = Splitter()
    streamed = [piece for end in range(0, len(answer), size) for piece in splitter.pieces(answer[:end], is_whole=False)]
    streamed += splitter.pieces(answer, is_whole=True)
    assert streamed == list(Splitter().pieces(answer, is_whole=True))
    assert "".join(splitter.taken.split()) in "".join(answer.split())


@given(MARKDOWN)
def test_no_unknown_label_survives(answer):
    kept = [part for part in checked(answer, PASSAGES) if part.kind != "code" and not part.withheld]
    assert {label for part in kept for label in labels_in(part.text)} <= set(PASSAGES)


def test_marks_are_renumbered_in_order_of_use_and_a_fault_is_reported(ask, model, docs):
    def answer(prompt):
        return f"The ferry costs 12 crowns {label(prompt, 'crowns')}. It seats 90. Skerry is 41 metres tall {label(prompt, '41 m')}."

    model.script(plan(step("docs", "Skerry tall")), plan(step("docs", "ferry costs")), DONE, answer=answer)
    result = ask("Ferry and tower?", "--docs", docs)
    assert (result["status"], result["answer"]) == (
        "partial",
        "The ferry costs 12 crowns [1]. Skerry is 41 metres tall [2].",
    )
    assert [citation["title"] for citation in result["citations"]] == ["Ferry", "Skerry Lighthouse"]
    assert result["citations"][0]["link"].endswith("ferry.md#:~:text=The%20ferry%20to%20the%20island%20leaves")
    assert result["withheld"] == [{"sentence": "It seats 90.", "reason": "the number 90 is in no passage"}]
