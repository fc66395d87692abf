"""Finding the figures in a text."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import regex

from agent.research.answering.figures import Figure, Unit
from agent.research.answering.vocabulary import HEDGES, IMPLIED, MINUS_WORDS, NUMBER_WORDS, SCALES, UNITS

_SPACE = r"[ \u00a0\u202f'’]"
_ONES, _TENS = (
    "|".join(word for word, n in NUMBER_WORDS.items() if n in span) for span in (range(1, 10), range(20, 91))
)
_UNDER_100 = rf"(?:(?:{_TENS})[- ](?:{_ONES})|{'|'.join(NUMBER_WORDS)})\b"
_NUMBER = regex.compile(
    rf"\d{{1,3}}(?:{_SPACE}\d{{3}})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"
    rf"|\b(?P<words>(?:(?:{_ONES}) hundred (?:and )?)?{_UNDER_100})",
    regex.IGNORECASE,
)
_SCALES = [(regex.compile(rf"(?i) ?(?:{name})(?![a-z])"), size) for name, size in SCALES.items()]
_UNITS = [
    (regex.compile(rf"(?i)[ -]?({name})(?![\w/])"), kind, size)
    for kind, units in UNITS.items()
    for name, size in units.items()
]
_HEDGE = regex.compile(rf"(?i)(?:\b(?:{HEDGES})|[~≈约約])\W{{0,4}}$")
_IN_NAME = regex.compile(r"[\p{Latin}_](?<!\b[vV]|\dx|\b(?:USD|EUR|GBP))$")
"""As in `x86` or `SHA256`."""
_NAMES_A_VERSION = regex.compile(r"(?:(?i:version|release)s? |\bv|(?<=\w\W+|^)\p{Lu}\p{Ll}{3,}\w* )$")
_MINUS = regex.compile(r"(?:^|(?<!\d)[ (|`=])[-−]$")


def claimed(text: str) -> list[Figure]:
    """The figures that a sentence states. "One" is too often no number at all."""
    may_imply_minus = regex.search(rf"(?i)\b(?:{MINUS_WORDS})", text)
    return [
        replace(figure, sign=0) if may_imply_minus and figure.sign > 0 else figure
        for figure in _figures(text)
        if not _IN_NAME.search(figure.before) and (figure.text.lower() != "one" or figure.unit)
    ]


def offered(text: str, *, english: bool) -> list[Figure]:
    """Every figure that a source can be said to give."""
    figures = _figures(text)
    if english:  # It never writes decimals with a comma.
        figures = [replace(figure, readings=figure.readings[:1]) if figure.text[2:] else figure for figure in figures]
    words = set(regex.findall(r"\p{Han}|\p{L}+", text.lower()))
    implied = [float(IMPLIED[word]) for word in words if word in IMPLIED]
    implied += [float(hour) - 12 for hour in regex.findall(r"\b(1[3-9]|2[0-3]):\d\d", text)]
    # Digits that a space or a comma groups may also be separate numbers.
    grouped = (figure.text for figure in figures if " " in figure.text or not figure.readings)
    implied += [float(part) for digits in grouped for part in regex.findall(r"\d+", digits)]
    return figures + [Figure(f"{value:g}", ((value, 0),), sign=0) for value in implied]


def _figures(text: str) -> list[Figure]:
    figures = list(_each_alone(text))
    for index, (first, second) in enumerate(pairwise(figures)):
        # "40 to 50 million" gives its scale once.
        is_range = regex.match(rf" ?(?:to|and|or|[–-]) ?\p{{Sc}}?{regex.escape(second.text)}", first.after)
        if is_range and first.scale == 1 < second.scale and first.value < 1_000:
            figures[index] = replace(first, scale=second.scale)
    return figures


def _each_alone(text: str) -> Iterator[Figure]:
    for match in _NUMBER.finditer(text):
        before, end, scale = text[max(match.start() - 60, 0) : match.start()], match.end(), 1.0
        while scaled := next(((found, size) for pattern, size in _SCALES if (found := pattern.match(text, end))), None):
            scale, end = scale * scaled[1], scaled[0].end()
        is_decade = bool(regex.fullmatch(r"(1\d|20)\d0s", text[match.start() : end + 1]))
        unit = None if is_decade else _unit_at(text, end)
        rough = is_decade or bool(_HEDGE.search(before))
        is_plain_decimal = not unit and scale == 1 and not rough and bool(regex.fullmatch(r"\d\d?\.\d\d?", match[0]))
        yield Figure(
            match[0],
            _spelled(match[0]) if match["words"] else _readings(match[0], before),
            scale,
            unit,
            sign=-1 if _MINUS.search(before) else 1,
            rough=rough,
            is_version=is_plain_decimal and bool(_NAMES_A_VERSION.search(before)),
            before=before,
            after=text[end : end + 50],
        )


def _unit_at(text: str, start: int) -> Unit | None:
    for pattern, kind, size in _UNITS:
        if found := pattern.match(text, start):
            return Unit(kind, size, is_certain=found[1].lower() not in ("m", "s", "h", "g", "w", "pound", "pounds"))
    return None


def _spelled(words: str) -> tuple[tuple[float, int], ...]:
    value = 0
    for word in regex.split("[- ]", words.casefold()):
        value = value * 100 if word == "hundred" else value + NUMBER_WORDS.get(word, 0)
    return ((value, 0),)


def _readings(digits: str, before: str) -> tuple[tuple[float, int], ...]:
    digits, readings = regex.sub(_SPACE, "", digits), []
    for group, point in (",.", ".,") if len(digits) < 40 else ():
        whole = rf"[1-9]\d{{0,2}}(?:[{group}]\d\d)*(?:[{group}]\d{{3}})+|\d*"
        if parts := regex.fullmatch(rf"({whole})(?:[{point}](\d+))?", digits):
            decimals = parts[2] or ""
            readings.append((float(f"{parts[1].replace(group, '') or 0}.{decimals or 0}"), len(decimals)))
    if len(digits) == 2 and digits.isdecimal() and (century := regex.search(r"\b(\d\d)\d\d[–/-]$", before)):  # 1990–95
        readings.append((float(century[1] + digits), 0))
    return tuple(dict.fromkeys(readings))
