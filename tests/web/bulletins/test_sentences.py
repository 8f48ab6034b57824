from decimal import Decimal

from hypothesis import example, given
from hypothesis import strategies as st

from weekcast.web.bulletins.sentences import rounded_to_add_up
from weekcast.web.words import ENGLISH


@given(st.floats(0, 1e7), st.lists(st.floats(-1e4, 1e4) | st.just(0.0), min_size=3, max_size=4), st.integers(0, 4))
@example(5.774, [0.474, 0.734, -0.254], 2)
@example(0.5, [0.0, 1.0, 0.0], 0)
@example(2.675, [0.005, 0.005, 0.0], 2)
def test_the_printed_parts_add_up_to_the_printed_total(start, parts, decimals):
    def printed(value):
        return Decimal(ENGLISH.number(value, decimals).replace(",", "").replace("−", "-"))

    end = start + sum(parts)
    rounded = rounded_to_add_up(start, parts, end, decimals)
    assert printed(start) + sum(map(printed, rounded)) == printed(end)
    assert all(abs(one - part) <= 1.001 / 10**decimals for one, part in zip(rounded, parts, strict=True))
    assert all(one == 0 for one, part in zip(rounded, parts, strict=True) if part == 0)
