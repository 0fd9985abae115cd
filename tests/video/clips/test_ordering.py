import pytest
from hypothesis import given
from hypothesis import strategies as st

from trackapp.video.clips.ordering import in_order


def ordered(names):
    return [names[place] for place in in_order(names)]


@pytest.mark.parametrize(
    "names",
    [
        "1700000000.0 1700000000.033 1700000000.067 1700000000.1 1700000000.133 1700000001.0",
        "img_-00002 img_-00001 img_000000 img_000001",
        "Img-000010 Img-000009 Img000000 Img000001",
        "img_-10 img_-9 img_-8",
        "t=-0.5 t=-0.25 t=0 t=0.25",
        "frame frame-1 frame-2 frame-10",
        "take1.1 take1.2 take1.10 take1.11 take2.1",
        "2024.1.9 2024.1.10 2024.1.11 2024.2.1",
        "2024-01-09_23-59-59.9 2024-01-09_23-59-59.95 2024-01-10_00-00-00.05",
        "cam1.5_9 cam1.5_10",
        "a2 A10 b1",
    ],
)
def test_names_come_in_the_order_of_their_numbers(names):
    assert ordered(names.split()[::-1]) == ordered(sorted(names.split())) == names.split()


@given(
    st.lists(st.integers(-(10**5), 10**5), unique=True),
    st.sampled_from([("img_{:06d}", 1), ("{}", 1), ("t={}s", 1000), ("x_{:.3f}", 1000), ("{}", 8)]),
)
def test_any_numbers_come_by_value(numbers, form):
    text, divisor = form
    names = {number: text.format(number / divisor if divisor > 1 else number) for number in numbers}
    assert ordered(list(names.values())) == [names[number] for number in sorted(numbers)]
