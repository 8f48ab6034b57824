"""Tables that can be read though they are cut, in another encoding, or mistyped."""

import pytest

from weekcast.connectors.tables import official_in, signals_in, table_from_bytes
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.weeks import Calendar

FIGURES = "week,value\n2024-W01,1200\n2024-W02,1310\n2024-W03,1250\n2024-W04,1475\n"
ISSUES = "week,value,issued\n" + "".join(f"2024-W0{n},5,2024-02-1{n}\n" for n in range(1, 5))
PLACES = "week,value,region\n" + "".join(f"2024-W0{n},5,Texas\n" for n in range(1, 5))
ACROSS = "region,2024-W01,2024-W02,2024-W03,2024-W04\nTexas,1200,1310,1250,1475\n"


def notes(text, saved_as="utf-8", reader=official_in, **options):
    given = TableOptions(**options)
    return " ".join(reader(table_from_bytes(text.encode(saved_as), "table", given), Calendar.ISO, given).plan.notes)


@pytest.mark.parametrize("text", [FIGURES, ISSUES, PLACES, ACROSS])
def test_a_cut_in_the_last_cell_is_refused_and_a_missing_line_break_is_noted(text):
    assert not notes(text) and "has no line break" in notes(text[:-1])
    with pytest.raises(WeekcastError, match=r"line \d: in column .* looks cut short"):
        notes(text[:-2])


def test_a_cut_signal_is_refused():
    with pytest.raises(WeekcastError, match="'14' looks cut short"):
        notes(FIGURES[:-3], reader=signals_in)


@pytest.mark.parametrize("last", ["990", "0", "NA"])
def test_a_last_figure_that_no_cut_explains_is_read(last):
    assert "has no line break" in notes(FIGURES.replace("1475\n", last))


def test_a_last_cell_that_is_quoted_or_ignored_needs_no_line_break():
    assert not notes(FIGURES.replace("1475\n", '"1475"'))
    assert not notes(FIGURES.replace("\n", ",checked\n").replace("value,checked", "value,remark")[:-3])


def by_region(*names):
    return "week;region;value\n" + "".join(f"2024-W01;{name};5\n" for name in names)


@pytest.mark.parametrize(
    "name, encoding",
    [("Plzeňský kraj", "cp1250"), ("Iaşi", "cp1250"), ("Muğla", "cp1254"), ("Šiaulių apskritis", "cp1257")],
)
def test_places_show_another_windows_encoding(name, encoding):
    with pytest.raises(WeekcastError, match=f"is `{name}` in {encoding}: give --encoding {encoding}"):
        notes(by_region(name), encoding)
    assert not notes(by_region(name), encoding, encoding=encoding)


def test_western_names_are_read_and_one_that_is_kept_is_shown():
    assert not notes(by_region("São Paulo", "Ceará", "Maranhão"), "cp1252")
    assert "if `Besançon` is garbled" in notes(by_region("Besançon", "Sète"), "cp1252")
    assert not notes(by_region("Besançon"))


@pytest.mark.parametrize("last, is_noted", [("147500", True), ("14.75", True), ("3900", False)])
def test_a_newest_figure_far_from_its_neighbour_is_noted(last, is_noted):
    text = "week,value\n" + "".join(f"2023-W{week},{1200 + week}\n" for week in range(30, 53)) + f"2024-W01,{last}\n"
    said = notes(text, target="flu", region="IT")
    assert ("flu IT: the newest figure" in said and "in 2024-W01, is far from the 1,252" in said) == is_noted
