"""Every command and the app's keys, on a small input and on one ten times as large, in seconds. POSIX only."""

import os
import re
import subprocess
import tempfile
import textwrap
import time
from functools import cache
from itertools import chain
from pathlib import Path

import lxml.html

from tests.support.documents import pdf
from tests.support.model_server import DONE, ModelServer, plan, step
from tests.support.system import CITEWALK, POSTGRESQL_MANUAL, run_json
from tests.support.terminal import running

GOAL = "How are deadlocks detected?"
ESCAPE = "\x1b"


@cache
def paragraphs():
    found = (
        p.text_content() for page in sorted(POSTGRESQL_MANUAL.glob("*.html")) for p in lxml.html.parse(page).iter("p")
    )
    return [
        text for raw in found if len(text := " ".join(re.sub(r"[^\w.,;' -]", " ", raw, flags=re.ASCII).split())) > 80
    ]


def seconds_of(*arguments):
    began = time.perf_counter()
    subprocess.run([CITEWALK, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - began


def documents(folder, size):
    lines = [line for text in paragraphs() for line in textwrap.wrap(text, 95)]
    (book := folder / "book.pdf").write_bytes(
        pdf([[f"# Part {n}", *lines[40 * n : 40 * n + 40]] for n in range(50 * size)])
    )
    yield "read a PDF of 50 or 500 pages", seconds_of("read", book, "--focus", GOAL)
    yield "the same, for names that it lacks", seconds_of("read", book, "--focus", "Do Zanzibar and Quito use MongoDB?")
    yield "index and search that PDF", seconds_of("search", GOAL, "--docs", book)
    yield "search it again", seconds_of("search", GOAL, "--docs", book)
    for number in range(1_000 * size):
        (note := folder / "notes" / str(number // 100) / f"{number}.md").parent.mkdir(parents=True, exist_ok=True)
        note.write_text(f"# Note {number}\n\n" + "\n\n".join(paragraphs()[number : number + 3]))
    yield "index and search 1,000 or 10,000 files", seconds_of("search", GOAL, "--docs", folder / "notes")
    yield "search them again", seconds_of("search", GOAL, "--docs", folder / "notes")


def long_run(folder, size, model):
    goals = list(dict.fromkeys(" ".join(text.lower().split()[:9]) for text in paragraphs()[:1_000:5]))[: 10 * size]
    rounds = (plan(*(step("docs", goal) for goal in goals[start : start + 5])) for start in range(0, len(goals), 5))
    model.script(
        *rounds,
        DONE,
        answer=lambda prompt: "\n\n".join(
            f"{text} {label}" for label, text in re.findall(r"(?m)^(\[\d+\]) (.{60,200}?\.)", prompt)[: 5 * size]
        ),
    )
    options, began = [*model.options, "--docs", folder / "notes"], time.perf_counter()
    result = run_json("ask", GOAL, *options, "--depth", "deep", "--max-steps", 100)
    yield "ask, with 10 or 100 steps", time.perf_counter() - began
    assert len(result["steps"]) == len(goals) and result["citations"], (
        result["status"],
        result["limit"],
        result["answer"],
    )
    for kind in ("md", "html", "json"):
        yield f"export it as {kind}", seconds_of("export", result["session"], "--format", kind)
    with running(CITEWALK, "resume", result["session"]) as terminal:
        yield "resume it", terminal.wait_for("steps · ")
        yield from keys(
            terminal,
            ("a letter", "ż", "ż"),
            ("ctrl+l", "\x0c", "(?i)citation 1"),
            ("esc", ESCAPE, "Budget"),
            ("f1", "\x1bOP", "Typing"),
            ("esc", ESCAPE, "Budget"),
        )
        yield from keys(
            terminal,
            ("ctrl+p", "\x10", "Sessions"),
            ("esc", ESCAPE, "Budget"),
            ("ctrl+r", "\x12", r" 1/\d+"),
            ("end, in the replay", "\x1b[F", r" (\d+)/\1 "),
        )


def many_sessions(folder, size, model):
    model.script(plan(step("docs", GOAL)), DONE, answer="The sources do not say.")
    options = [*model.options, "--docs", str(folder / "notes")]
    journal = Path(run_json("ask", GOAL, *options)["log"])
    for number in range(100 * size):
        journal.with_stem(f"copy-{number}").write_text(journal.read_text().replace(GOAL, f"Question {number}?"))
    yield "list 100 or 1,000 sessions", seconds_of("sessions")
    with running(CITEWALK, *options) as terminal:
        yield "open the app beside them", terminal.wait_for("Budget")
        terminal.drain(3)
        yield from keys(
            terminal,
            ("up, for history", "\x1b[A", r"Question \d"),
            ("ctrl+o", "\x0f", r"\d:\d\d .{1,20}Question"),
            ("filter sessions", "ion 17", "Question 17"),
        )
    model.plans = [lambda prompt: DONE if "Observed" in prompt else plan(step("docs", GOAL))]
    (questions := folder / "questions.csv").write_text(
        "question,answer\n" + "".join(f"Question {n}?,x\n" for n in range(5 * size))
    )
    yield "eval 5 or 50 questions over those files", seconds_of("eval", questions, *options)
    yield "the same, already done", seconds_of("eval", questions, *options)
    yield "doctor", seconds_of("doctor", *options)


def keys(terminal, *presses):
    for name, key, shown in presses:
        terminal.drain(0.7)
        yield f"key: {name}", terminal.wait_for(shown, key)


def main(_argv):
    small = {}
    for size in (1, 10):
        with tempfile.TemporaryDirectory() as home, ModelServer() as model:
            os.environ["CITEWALK_HOME"], folder = home, Path(home)
            for name, seconds in chain(
                documents(folder, size), long_run(folder, size, model), many_sessions(folder, size, model)
            ):
                if size == 1:
                    small[name] = seconds
                else:
                    print(f"{name:<44}{small[name]:7.2f}{seconds:7.2f}", flush=True)
