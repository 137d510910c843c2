import random

import pytest

from vsum import UsageError
from vsum.base.times import format_time, parse_length, parse_time


@pytest.mark.parametrize(
    "text", ["90", "90s", "1.5m", "1m30s", "1:30", "00:01:30", " 90 S ", "15%"]
)
def test_every_spelling_of_a_length(text):
    assert parse_length(text, 600) == pytest.approx(90)


@pytest.mark.parametrize(("footage", "budget"), [(5, 10), (300, 45), (36000, 180)])
def test_the_default_length(footage, budget):
    assert parse_length(None, footage) == pytest.approx(budget)


@pytest.mark.parametrize(
    "text", ["", "0", "-5", "nan", "inf", "1e3", "1:75", "1:70:00", "1,5", "m", "101%", "9" * 400]
)
def test_a_bad_length_is_wrong_usage(text):
    with pytest.raises(UsageError):
        parse_length(text, 600)


def test_a_formatted_time_reads_back():
    generator = random.Random(0)
    for seconds in [59.96, 3599.99, *(generator.uniform(0, 10**n) for n in [1, 3, 5] * 200)]:
        for decimals in (0, 1, 3):
            assert parse_time(format_time(seconds, decimals)) == pytest.approx(
                round(seconds, decimals)
            )


def test_any_text_is_a_time_or_wrong_usage():
    generator, read = random.Random(0), 0
    for _ in range(3000):
        text = "".join(generator.choices("0159:.smh% -", k=generator.randint(0, 7)))
        try:
            assert parse_time(text) >= 0
            read += 1
        except UsageError as error:
            assert repr(text) in str(error)
    assert 100 < read < 2900
