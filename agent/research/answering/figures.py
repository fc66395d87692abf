"""The numbers in a text, and when two of them say the same thing."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import regex

from agent.research.answering.vocabulary import HEDGES, IMPLIED, NUMBER_WORDS, SCALES, UNITS

_UNIT_PATTERNS = [
    (regex.compile(rf"(?i)[ -]?(?:{name})(?![\w/])"), kind, size)
    for kind, units in UNITS.items()
    for name, size in units.items()
]
_SCALE_PATTERNS = [(regex.compile(rf"(?i) ?(?:{name})(?![a-z])"), size) for name, size in SCALES.items()]
_ONES, _TENS = (
    "|".join(word for word, n in NUMBER_WORDS.items() if n in span) for span in (range(1, 10), range(20, 91))
)
_NUMBER = regex.compile(
    r"\d{1,3}(?:[ \u00a0\u202f'’]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"
    rf"|\b(?P<words>(?:{_TENS})[- ](?:{_ONES})|{'|'.join(NUMBER_WORDS)})\b",
    regex.IGNORECASE,
)
_HEDGE = regex.compile(rf"(?i)(?:\b(?:{HEDGES})|[~≈约約])\W{{0,4}}$")


@dataclass(frozen=True)
class Figure:
    text: str
    readings: tuple[tuple[float, int], ...]
    """Value and decimal places. `1,600` has two, since some countries write decimals with a comma."""
    scale: float = 1
    unit: tuple[str, float] | None = None
    rough: bool = False
    """Whether it is offered as an approximation."""
    in_name: bool = False
    """As in `x86` or `SHA256`."""
    before: str = ""
    after: str = ""

    @property
    def value(self) -> float:
        return self.readings[0][0] * self.scale if self.readings else math.nan

    def could_be(self, exact: float) -> bool:
        """Whether this is `exact`, or a fair rounding of it."""
        for mantissa, places in self.readings:
            value, step = mantissa * self.scale, 10.0**-places * self.scale
            if self.rough and not places and mantissa:
                zeros = len(f"{mantissa:.0f}") - len(f"{mantissa:.0f}".rstrip("0"))
                step = max(step, min(step * 10**zeros, value / 8))
            if abs(value - exact) <= step * (1 if self.rough else 0.5) * (1 + 1e-9 - 2e-9 * self.rough):
                return True
        return False

    def may_come_from(self, operand: "Figure") -> bool:
        """A difference in metres does not come from two prices."""
        return not self.unit or not operand.unit or self.unit[0] in ("share", operand.unit[0])

    def says(self, source: "Figure") -> bool:
        """Whether this figure, in an answer, repeats that one, in a source."""
        if not self.readings or not source.readings:  # A version or an IP address.
            return f"{source.text}.".startswith(f"{self.text}.")
        values = [value * source.scale for value, _ in source.readings]
        if self.unit and source.unit and self.unit[0] == source.unit[0]:
            ratio = source.unit[1] / self.unit[1]
            ratios = (
                {ratio, 1000 ** (math.log2(ratio) / 10)}
                if self.unit[0] == "data" and math.log2(ratio) % 10 == 0
                else {ratio}
            )
            return any(self.could_be(value * ratio) for value in values for ratio in ratios)
        # A table may give its scale in the header, and "2 to 3 million" gives it once.
        if (self.scale == 1) != (source.scale == 1):
            values += [value * self.scale for value, _ in source.readings]
        if self.unit and self.unit[0] == "share":
            values += [100 * value for value in values if value < 1]
        return any(map(self.could_be, values))


def claimed(text: str) -> list[Figure]:
    """The figures that a sentence states. "One" is too often no number at all."""
    return [figure for figure in _figures(text) if not figure.in_name and (figure.text.lower() != "one" or figure.unit)]


def offered(text: str, *, english: bool) -> list[Figure]:
    """Every figure that a source can be said to give."""
    # English never writes decimals with a comma.
    figures = [
        replace(figure, readings=figure.readings[:1]) if english and len(figure.text) > 2 else figure
        for figure in _figures(text)
    ]
    implied = (IMPLIED[word] for word in set(regex.findall(r"[a-z]+", text.lower())) if word in IMPLIED)
    # Digits that a space or a comma groups may also be separate numbers.
    grouped = (figure.text for figure in figures if " " in figure.text or not figure.readings)
    parts = (float(part) for text in grouped for part in regex.findall(r"\d+", text))
    return figures + [Figure(f"{value:g}", ((value, 0),)) for value in (*implied, *parts)]


def is_derived(figure: Figure, operands: Iterable[Figure]) -> bool:
    """Whether one simple sum, difference, product, ratio, share or mean of the operands gives it."""
    values = list(dict.fromkeys(operand.value for operand in operands if operand.readings))[:40]
    sizes = {
        operand.value * operand.unit[1] / figure.unit[1]
        for operand in operands
        if operand.unit and figure.unit and operand.unit[0] == figure.unit[0]
    }
    is_share = bool(figure.unit and figure.unit[0] == "share")
    return any(figure.could_be(result) for group in (values, sorted(sizes)) for result in _results(group, is_share))


def _results(values: list[float], is_share: bool) -> Iterator[float]:
    for index, first in enumerate(values):
        for second in values[index + 1 :]:
            low, high = sorted((first, second))
            yield from (high + low, high - low, (high + low) / 2)
            if low and is_share:
                yield from (
                    100 * low / high,
                    100 * high / low,
                    100 * (high - low) / low,
                    100 * (high - low) / high,
                    100 * low / (high + low),
                    100 * high / (high + low),
                )
            elif low:
                yield from (high * low, high / low, high * low / 100)
        for count in range(3, min(len(values) - index, 12) + 1):
            yield from (sum(values[index : index + count]), sum(values[index : index + count]) / count)


def _figures(text: str) -> Iterator[Figure]:
    for match in _NUMBER.finditer(text):
        before, end = text[max(match.start() - 60, 0) : match.start()], match.end()
        scale = 1.0
        while scaled := next(
            ((found, size) for pattern, size in _SCALE_PATTERNS if (found := pattern.match(text, end))), None
        ):
            scale, end = scale * scaled[1], scaled[0].end()
        is_decade = bool(regex.fullmatch(r"(1\d|20)\d0s", text[match.start() : end + 1]))
        unit = next(
            ((kind, size) for pattern, kind, size in _UNIT_PATTERNS if not is_decade and pattern.match(text, end)), None
        )
        if match["words"]:
            readings = [(float(sum(NUMBER_WORDS.get(word, 0) for word in regex.split("[- ]", match[0].lower()))), 0)]
        else:
            readings = _readings(match[0])
            if (century := regex.search(r"\b(\d\d)\d\d[–/-]$", before)) and len(match[0]) == 2:  # 1990–95
                readings.append((float(century[1] + match[0]), 0))
        in_name = bool(regex.search(r"[\p{Latin}_]$", before)) and not regex.search(
            r"\b[vV]$|\dx$|\b(USD|EUR|GBP)$", before
        )
        yield Figure(
            match[0],
            tuple(readings),
            scale,
            unit,
            is_decade or bool(_HEDGE.search(before)),
            in_name,
            before,
            text[end : end + 50],
        )


def _readings(digits: str) -> list[tuple[float, int]]:
    digits = regex.sub(r"[ \u00a0\u202f'’]", "", digits)
    readings = []
    for group, point in (",.", ".,"):
        if len(digits) < 40 and (
            parts := regex.fullmatch(
                rf"([1-9]\d{{0,2}}(?:[{group}]\d\d)*(?:[{group}]\d{{3}})+|\d*)(?:[{point}](\d+))?", digits
            )
        ):
            decimals = parts[2] or ""
            readings.append((float(f"{parts[1].replace(group, '') or 0}.{decimals or 0}"), len(decimals)))
    return list(dict.fromkeys(readings))
