"""Figures that need no passage: a count of listed things, or simple arithmetic on checked figures."""

import re
from collections.abc import Collection, Iterable, Iterator

from agent.research.answering.figures import Figure
from agent.research.answering.vocabulary import MONTHS

_LARGEST_COUNT = 20
_MOST_OPERANDS = 40
_LONGEST_SUM = 12
_POINTS_AT_ITEMS = re.compile(r"(?i)\b(step|option|point|phase|stage|first|last|top|following)\W*$")
_REFERS_BACK = re.compile(r"(?i)\b(the|these|those|all|other)\W*$")
# What an answer counts of its own making, and then lists.
_OWN_ITEMS = re.compile(
    r"(?i)\s+(?:[\w-]+ ){0,2}(reason|difference|way|option|point|approache|factor|feature|thing|part|aspect"
    r"|condition|caveat|advantage|drawback|benefit|case|source|figure|estimate|example|choice|step"
    r"|theme|finding|area|consideration)s\b"
)

IN_SENTENCE = re.compile(
    r"(?i)[=×÷+−%]|\b(than|more|less|fewer|differ\w*|gap|total\w*|sum|combined|together|altogether|times|ratio|average"
    r"|mean|later|earlier|apart|aged?|ago|old|increas\w*|decreas\w*|rise|rose|grew|growth|f[ae]ll|drop\w*|share|per"
    r"|leav\w*|remain\w*|lasted|took|span\w*|sav\w*|equ\w*|exceed\w*|so|mehr|weniger|insgesamt|plus|moins|más|menos)\b"
)
"""A sign of arithmetic that is enough when the operands stand in the same sentence."""
_RESULT_BEFORE = re.compile(
    r"(?i)(=|\b(differ|gap|total|sum|combined|together|altogether|average|ratio|aged?|lasted|took|span|sav|leav|remain"
    r"|insgesamt)\w*|\b(\w+er|\w+creas\w*|grew|rose|fell|drop\w*|exceed\w*|up|down)\b.* by"
    r"|\b(\w+creased|grew|rose|fell))\b[^\d]{0,40}$"
)
_RESULT_AFTER = re.compile(
    r"(?i)\W*(\w+\W+){0,2}?(more|less|fewer|times|later|earlier|after|before|apart|ago|old|combined|together"
    r"|in (total|all)|\w+creas\w*|growth|rise|drop|difference|gap|\w+er(?= than|\W*$|,| als)"
    r"|mehr|weniger|de (plus|moins)|más|menos)\b"
)


def is_worded_as_result(figure: Figure) -> bool:
    """With operands from elsewhere, so many sums are possible that the figure itself must say that it is one."""
    return bool(_RESULT_BEFORE.search(figure.before) or _RESULT_AFTER.match(figure.after))


def is_count(figure: Figure, sentence: str, lengths: Collection[int]) -> bool:
    is_in_date = MONTHS.intersection(re.findall(r"[a-z]+", f"{figure.before[-10:]} {figure.after[:10]}".lower()))
    if figure.unit or is_in_date or not (figure.value <= _LARGEST_COUNT and float(figure.value).is_integer()):
        return False
    is_few_in_words = figure.text.isalpha() and figure.value < 8
    leads_to_a_list = sentence.rstrip("* ").endswith(":") or _OWN_ITEMS.match(figure.after)
    return bool(
        figure.value in lengths
        or _POINTS_AT_ITEMS.search(figure.before)
        or (is_few_in_words and _REFERS_BACK.search(figure.before))
        or (leads_to_a_list and figure.value < 11)
    )


def list_lengths(text: str) -> set[int]:
    """How many items its lists have, whether in lines, rows or a series with commas."""
    lines = text.split("\n")
    rows = sum(" | " in line for line in lines)
    lengths = {sum(line.startswith("- ") for line in lines), rows, rows - 1}
    for clause in re.split(r"[:\n]|\. ", re.sub(r"\([^()]*\)|(?<=\d),(?=\d)", "", text)):
        if re.search(r", |; | and | or ", clause):
            lengths |= {len(re.split(pattern, clause)) for pattern in (r"[,;] (?:and |or )?| and | or ", ", ", "; ")}
    return lengths - {1, 0, -1}


def is_result(figure: Figure, operands: Iterable[Figure]) -> bool:
    """Whether one sum, difference, product, ratio, share or mean of the operands gives it."""
    operands = [operand for operand in operands if operand.readings][:_MOST_OPERANDS]
    if figure.kind == "share":
        shares = [operand.value for operand in operands if operand.kind == "share"]
        amounts = [operand.value for operand in operands if operand.kind != "share"]
        results = [*_sums(shares), *(100 - share for share in shares), *_percentages(amounts), *_percentages(shares)]
    else:
        values = [operand.value for operand in operands]
        alike = (operand for operand in operands if operand.kind == figure.kind)
        converted = [other.value * other.unit.size / figure.unit.size for other in alike if other.unit and figure.unit]
        results = [*_sums(values), *_sums(converted), *_products(values)]
    return any(map(figure.could_be, results))


def _pairs(values: list[float]) -> Iterator[tuple[float, float]]:
    distinct = sorted(set(values))
    return ((low, high) for index, low in enumerate(distinct) for high in distinct[index + 1 :])


def _sums(values: list[float]) -> Iterator[float]:
    for low, high in _pairs(values):
        yield from (high + low, high - low, (high + low) / 2)
    for start in range(len(values)):
        for end in range(start + 2, min(len(values), start + _LONGEST_SUM) + 1):
            yield from (sum(values[start:end]), sum(values[start:end]) / (end - start))


def _products(values: list[float]) -> Iterator[float]:
    return (result for low, high in _pairs(values) if low for result in (high * low, high / low, high * low / 100))


def _percentages(values: list[float]) -> Iterator[float]:
    for low, high in _pairs(values):
        if low:
            shares = (low / high, high / low, high / low - 1, 1 - low / high, low / (high + low), high / (high + low))
            yield from (100 * share for share in shares)
