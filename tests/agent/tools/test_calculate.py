import pytest

from agent.errors import StepError
from agent.tools.calculate import evaluate
from tests.support.model_server import DONE, plan, step


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("2^10", "1024"),
        ("2^64", "18446744073709551616"),
        ("1,000*3", "3000"),
        ("max(100,200)", "200"),
        ("15% of 80", "12"),
        ("80 + 15%", "92"),
        ("100 - 20% - 10%", "72"),
        ("$5m * 2", "10000000"),
        ("10 % 3", "1"),
        ("0.1+0.2", "0.3"),
        ("1000.1-1000", "0.1"),
        ("$1.5 million ÷ 3", "500000"),
        ("3 mi in km", "4.828032 km"),
        ("-40 C to F", "-40 F"),
        ("4 MB * 100", "400 MB"),
        ("1 GiB / 256 MiB", "4"),
        ("60 km/h * 2 h", "120 km"),
        ("5 km + 300 m", "5.3 km"),
        ("days between 2024-01-01 and 1 March 2024", "60 days"),
        ("2024-03-01 - 2023-12-25", "67 days"),
        ("March 3, 1999 + 30 days", "1999-04-02"),
    ],
)
def test_it_reads_sums_as_people_write_them(expression, result):
    assert evaluate(expression) == result


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("9**9**9", "too large"),
        ("pow(9, 9^9)", "too large"),
        ("1e308*10", "too large"),
        ("1/0", "divides by zero"),
        ("5 kg to m", "Cannot convert"),
        ("open('x')", "not defined"),
        ("'a'*99", "could not be calculated"),
        ("().__class__", "could not be calculated"),
        ("2024-13-45 - today", "could not be calculated"),
    ],
)
def test_it_refuses_with_a_reason(expression, reason):
    with pytest.raises(StepError, match=reason):
        evaluate(expression)


def test_a_result_can_be_cited(ask, model, docs):
    model.script(plan(step("calculate", "17 * 23.5")), DONE, answer="It comes to 399.5 [1].")
    result = ask("Seventeen tickets?", "--docs", docs)
    assert (result["answer"], result["citations"][0]["quote"]) == ("It comes to 399.5 [1].", "17 * 23.5 = 399.5")
