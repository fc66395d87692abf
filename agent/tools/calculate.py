"""The `calculate` tool: arithmetic, percentages, units and dates, as people write them."""

import ast
import math
import operator
import re
from datetime import date, timedelta
from functools import cache
from typing import Any

from dateutil.parser import parse as parse_date
from simpleeval import InvalidExpression, SimpleEval

from agent.errors import StepError
from agent.reading.findings import Findings, Focus
from agent.records import Origin, Passage
from agent.state import State
from agent.text import clip
from agent.threads import in_thread

_LONGEST_EXPRESSION = 400
_MOST_DIGITS = 400
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(rf"\d{{4}}-\d\d-\d\d|\d\d? {_MONTH},? \d{{4}}|{_MONTH} \d\d?,? \d{{4}}|\btoday\b", re.IGNORECASE)
_UNIT = (
    r"(?:(?:square|cubic|nautical|degrees?) )?[°µA-Za-z_]+(?:\*\*-?\d|[²³])?(?:(?:/| per )[A-Za-z]+(?:\*\*\d|[²³])?)?"
)
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion"}
_UNIT_ALIASES = {"C": "degC", "F": "degF", "KB": "kB", "kmh": "km/h", "stones": "stone"}
_MATH_FUNCTIONS = ("sqrt", "log", "log2", "log10", "exp", "sin", "cos", "tan", "floor", "ceil")
_OPERATORS: dict[type, object] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_REWRITES = (
    (rf"(?i)[$€£¥]({_NUMBER})(k|m|bn?)\b", lambda match: f"{match[1]} {_SHORT_SCALES[match[2].lower()]}"),
    (r"(?i)^\s*(?:what is|calculate|convert)\s+|[$€£¥]|[=?]\s*$", ""),
    (r"×|(?<=[\d)] )x(?= [\d(])", "*"),
    ("÷", "/"),
    ("−", "-"),
    (r"\^", "**"),
    (rf"(?i)({_NUMBER}) ?({'|'.join(_SCALES)})\b", lambda match: f"({match[1]}*{_SCALES[match[2].lower()]})"),
    (r"(?i) ?\bper ?cent\b", "%"),
    # Each percentage that is added or taken away is a share of all before it.
    (
        rf"^([^%]+?)((?: ?[-+] ?{_NUMBER} ?%)+)$",
        lambda match: f"({match[1]})" + re.sub(r"([^%]+)%", r"*(1\1/100)", match[2]),
    ),
    (rf"({_NUMBER}) ?% of\b", r"\1/100*"),
    (rf"({_NUMBER}) ?%(?! ?[\d(])", r"(\1/100)"),
    (r"(?<![\w.])0+(?=\d)", ""),
)


class Calculate:
    name = "calculate"
    searches = False
    description = "does arithmetic, units and dates. Input: such as 15% of 80, 3 mi in km, 2024-03-01 - 2023-12-25."

    async def run(self, given: str, focus: Focus, state: State) -> Findings:
        text = f"{given} = {await in_thread(evaluate, given)}"
        if len(set(re.findall(r"\b[kKMGT]i?B\b|bytes?", given))) > 1 and re.search(r"\b[kKMGT]B\b", given):
            text += " (with 1 kB = 1000 bytes; write KiB, MiB or GiB for 1024)"
        passage = Passage(Origin("calculation", "Calculation"), clip(text, focus.chars - 40), kind="calculation")
        return Findings("found", (passage,), (0,))


def evaluate(expression: str) -> str:
    if len(expression) > _LONGEST_EXPRESSION:
        raise StepError(f"The expression is longer than {_LONGEST_EXPRESSION} characters.")
    try:
        return _dates(expression) if _DATE.search(expression) else _arithmetic(expression)
    except ZeroDivisionError:
        raise StepError("It divides by zero.") from None
    except OverflowError:
        raise StepError("Refused: the result would be too large.") from None
    # pint's errors are kinds of TypeError, AttributeError and ValueError.
    except (InvalidExpression, SyntaxError, TypeError, ValueError, AttributeError, KeyError, AssertionError) as error:
        reason = (
            "it is not an expression"
            if isinstance(error, SyntaxError | KeyError)
            else clip(str(error), 120).rstrip(".")
        )
        raise StepError(f"It could not be calculated: {reason}. Use numbers, not words or names.") from None


def _dates(expression: str) -> str:
    days = [date.today() if text.lower() == "today" else parse_date(text).date() for text in _DATE.findall(expression)]
    shape = _DATE.sub("@", expression).lower().strip(" ?=")
    if re.fullmatch(r"@ ?[-−] ?@( in days)?", shape):
        return f"{(days[0] - days[1]).days} days"
    if re.fullmatch(r"(days?[ _])?(between|from)[ (]@(,| and| to| until) @\)?", shape):
        return f"{abs(days[1] - days[0]).days} days"
    if shift := re.fullmatch(r"@ ?([-+]) ?(\d+) (day|week)s?", shape):
        return str(days[0] + timedelta(int(shift[1] + shift[2]) * (7 if shift[3] == "week" else 1)))
    raise StepError("With dates, write DATE - DATE, days between DATE and DATE, or DATE + 30 days.")


def _arithmetic(expression: str) -> str:
    # In max(100,200) the comma parts two numbers.
    if ", " in expression or not re.search(r"\b(min|max|round|log|pow)\(", expression):
        expression = re.sub(r"(?<=\d),(?=\d{3}\b)", "", expression)
    for pattern, replacement in _REWRITES:
        expression = re.sub(pattern, replacement, expression).strip()
    conversion = re.fullmatch(rf"(.+) (?:in|to|into|as) ({_UNIT})", expression)
    units: dict[str, str] = {}

    def as_quantity(match: re.Match[str]) -> str:
        units[name := f"unit{len(units)}"] = match[2]
        return f"quantity({match[1]}, {name})"

    source = re.sub(
        rf"(?<![\w.])((?:(?<![\d)] )(?<![\d)])-)?(?>{_NUMBER})|\([\d.*]+\)) ?({_UNIT})",
        as_quantity,
        conversion[1] if conversion else expression,
    )
    value = _evaluator(units).eval(source)
    if conversion:
        return f"{_shown(value.to(_unit(conversion[2])).magnitude)} {conversion[2]}"
    if units and hasattr(value, "units"):
        value = value.to_reduced_units() if len(units) > 1 and "/" in f"{value.units:~P}" else value
        return f"{_shown(value.magnitude)} {value.units:~P}".strip()
    return _shown(value)


def _evaluator(units: dict[str, str]) -> Any:
    functions = {
        **{name: getattr(math, name) for name in _MATH_FUNCTIONS},
        **{"abs": abs, "min": min, "max": max, "ln": math.log, "pow": _power},
        "round": lambda value, digits=0: round(value, max(digits, -_MOST_DIGITS)),
        "quantity": lambda value, unit: _registry().Quantity(value, _unit(unit)),
    }
    evaluator = SimpleEval({**_OPERATORS, ast.Pow: _power}, functions, {"pi": math.pi, "e": math.e, **units})
    evaluator.nodes = {node: evaluator.nodes[node] for node in (ast.Expr, ast.Name, ast.BinOp, ast.UnaryOp, ast.Call)}
    evaluator.nodes[ast.Constant] = lambda node: +node.value  # Only a number has a sign.
    return evaluator


def _power(base: Any, exponent: Any) -> Any:
    size = abs(getattr(base, "magnitude", base))
    if size and abs(exponent * math.log10(size)) > _MOST_DIGITS:
        raise OverflowError
    return base**exponent


def _unit(name: str) -> Any:
    name = re.sub(r"^degrees? ", "", name)
    name = (
        name.lower() if name.lower() in ("celsius", "fahrenheit", "kelvin") else name.replace("nautical ", "nautical_")
    )
    return _registry().Unit(_UNIT_ALIASES.get(name, name))


@cache
def _registry() -> Any:
    import pint  # It takes a third of a second, which plain arithmetic need not wait for.

    return pint.UnitRegistry()


def _shown(value: int | float) -> str:
    if not isinstance(value, int | float):
        raise TypeError("the result is not a real number")
    if abs(value) > 10**_MOST_DIGITS or value != value:
        raise OverflowError
    # Twelve digits stay clear of a float's noise, and a large sum of money needs its cents.
    return str(value) if isinstance(value, int) else f"{value:.{12 if abs(value) < 1e9 else 15}g}"
