from decimal import Decimal

from hypothesis import example, given
from hypothesis import strategies as st

from weekcast.schemas.outputs import Peak
from weekcast.schemas.weeks import Calendar
from weekcast.web.bulletins.sentences import peak_sentence, rounded_to_add_up
from weekcast.web.words import ENGLISH, Language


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


def test_a_peak_has_its_dates_its_unit_and_its_own_precision():
    peak = Peak("2024-W06", "2024-W04", "2024-W09", 40.41, 9.876, 1234.5, passed=0.1)
    assert peak_sentence(peak, Calendar.ISO, False, "je 100.000", Language("de")) == (
        "Der Gipfel der Saison wird in der Woche ab 5. Februar 2024 erwartet (wahrscheinlich 22. Januar bis 3. März "
        "2024), bei etwa 40,4 je 100.000 (9,88 bis 1.230)."
    )
