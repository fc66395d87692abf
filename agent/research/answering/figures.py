"""A number with its scale and unit, and when two of them say the same thing."""

import math
from dataclasses import dataclass
from typing import NamedTuple


class Unit(NamedTuple):
    kind: str
    size: float
    is_certain: bool = True
    """A lone `m` may be metres, minutes or millions."""


@dataclass(frozen=True)
class Figure:
    text: str
    readings: tuple[tuple[float, int], ...]
    """Value and decimal places. `1,600` has two, as some write decimals with a comma. `3.11.2` has none."""
    scale: float = 1
    unit: Unit | None = None
    sign: int = 1
    """0 when the words around it may stand for a minus, as in "fell by 5"."""
    rough: bool = False
    """Whether it is offered as an approximation."""
    is_version: bool = False
    before: str = ""
    after: str = ""

    @property
    def value(self) -> float:
        return self.readings[0][0] * self.scale if self.readings else math.nan

    @property
    def kind(self) -> str | None:
        return self.unit.kind if self.unit else None

    def could_be(self, exact: float) -> bool:
        """Whether this is `exact`, or a fair rounding of it."""
        for mantissa, places in self.readings:
            value, step = mantissa * self.scale, 10.0**-places * self.scale
            if self.rough and not places and mantissa:
                zeros = len(digits := f"{mantissa:.0f}") - len(digits.rstrip("0"))
                step = max(step, min(step * 10**zeros, value / 8))
            if abs(value - exact) <= step * (0.999 if self.rough else 0.5001):
                return True
        return False

    def says(self, source: "Figure") -> bool:
        """Whether this figure, in an answer, repeats that one, in a source."""
        if self.is_version or not self.readings or not source.readings:
            return f"{source.text}.".startswith(f"{self.text}.") or (
                source.value == self.value and self.text.endswith(".0")
            )
        if self.kind == source.kind == "temperature" and self.unit != source.unit:
            degrees = source.value * (source.sign or 1)
            return self.could_be(
                abs(degrees * 1.8 + 32 if source.unit and source.unit.size == 1 else (degrees - 32) / 1.8)
            )
        if self.sign * source.sign < 0 and (source.sign < 0 or self.kind != "share"):
            return False
        values = [value * source.scale for value, _ in source.readings]
        if self.unit and source.unit:
            if self.kind == source.kind:
                return any(
                    self.could_be(value * ratio) for value in values for ratio in _ratios(source.unit, self.unit)
                )
            if self.unit.is_certain and source.unit.is_certain:
                return False
        if self.scale > 1 == source.scale:  # A table may give its scale in the header.
            values += [value * self.scale for value, _ in source.readings]
        if self.kind == "share":
            values += [100 * value for value in values if value < 1]
        return any(map(self.could_be, values))


def _ratios(given: Unit, wanted: Unit) -> set[float]:
    """A kilobyte is 1,024 bytes to some and 1,000 to others."""
    ratio = given.size / wanted.size
    return {ratio, 1000 ** (math.log2(ratio) / 10)} if given.kind == "data" and math.log2(ratio) % 10 == 0 else {ratio}
