"""How often the sentence check withholds a supported claim, and how often it lets a planted fault through.

python -m tests.bench check DATA_FOLDER/expertqa/dev.jsonl

The claims, their passages and their labels are ExpertQA's (Malaviya et al., 2024).
"""

import random
import re
from collections import Counter
from pathlib import Path

from agent.marks import labels_in, without_marks
from tests.bench.reading import lines_of
from tests.support.checking import checked


def changed_number(claim, evidence, chance):
    numbers = list(re.finditer(r"(?<![\w.,])\d{2,4}(?![\w,]|\.\d)", claim[3:]))
    if not numbers:
        return None
    found = chance.choice(numbers)
    others = [n for n in range(int(found[0]) + 1, int(found[0]) + 60) if str(n) not in evidence + claim]
    return claim[: found.start() + 3] + str(chance.choice(others)) + claim[found.end() + 3 :]


def main(argv):
    path = Path(argv[0], "expertqa", "dev.jsonl")
    chance, tally = random.Random(0), Counter()
    for case in (case for case in lines_of(path) if case["label"] == "Complete"):
        passages, claim = dict(enumerate(case["evidence"], 1)), without_marks(case["claim"]).strip().rstrip(".")
        marks = "".join(f"[{label}]" for label in passages)
        parts = checked(f"{claim} {marks}.", passages)
        tally["supported"] += 1
        tally["supported, marked uncited"] += any(part.kind == "uncited" for part in parts)
        if reason := next((part.withheld for part in parts if part.withheld), None):
            tally["supported, withheld"] += 1
            print(f"withheld ({reason}): {claim[:150]}")
            continue
        tally["unknown label"] += 1
        tally["unknown label, let through"] += any(
            99 in labels_in(part.text) for part in checked(f"{claim} [99].", passages)
        )
        for kind, faulty in {
            "number": changed_number(claim, " ".join(passages.values()), chance),
            "address": f"{claim}, see https://example.com/never-fetched",
            "quotation": f'{claim}, "a result that nobody had foreseen"',
        }.items():
            if faulty:
                tally[kind] += 1
                if not any(part.withheld for part in checked(f"{faulty} {marks}.", passages)):
                    tally[f"{kind}, let through"] += 1
                    print(f"let through: {faulty[:200]}")
    print(*(f"{name}: {number}" for name, number in sorted(tally.items())), sep="\n")
