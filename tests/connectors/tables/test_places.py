import pytest

from weekcast.connectors.tables import parse_table, signals_in
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.weeks import Calendar

INSEE = "11 24 27 28 32 44 52 53 75 76 84 93 94"


def table(heading, names):
    return f"week,{heading},value\n" + "".join(f"2024-W01,{name},1\n" for name in names.split(";"))


@pytest.mark.parametrize(
    "heading, names, options, codes",
    [
        ("location", "1;6;48;US", {}, "US US-AL US-CA US-TX"),
        ("state_fips", "6;48", {}, "US-CA US-TX"),
        ("Region", "State of São Paulo", {}, "BR-SP"),
        ("fips", "6", {}, "US-CA"),
        ("location", "06", {"region": "US-CA"}, "US-CA"),
        ("state", "33;35", {"country": "br"}, "BR-RJ BR-SP"),
        ("UF", "33;35", {}, "BR-RJ BR-SP"),
        ("region", "00;08;16", {"country": "DE"}, "DE DE-BW DE-TH"),
        ("region", "11;24", {"country": "FR"}, "FR-CVL FR-IDF"),
        ("département", "11;24;33", {"country": "FR"}, "FR-11 FR-24 FR-33"),
        ("region", "1;2;3", {}, "1 2 3"),
        ("geo_value", "ca;ga;pa", {"country": "US"}, "US-CA US-GA US-PA"),
        ("geo_value", "ca;ga;pa", {"map": {"country": "geo_value"}}, "CA GA PA"),
        ("geo_value", "ca;on;qc;bc;atlantic", {}, "CA CA-BC CA-ON CA-QC atlantic"),
        ("geo_value", "ca", {"region": "CA"}, "CA"),
        ("state", "PR;SC;RS", {}, "BR-PR BR-RS BR-SC"),
        ("state", "ND;SD", {}, "US-ND US-SD"),
        ("country", "NA;UK;England", {}, "GB GB-ENG NA"),
        ("location", "Brasil;Deutschland;日本", {}, "BR DE JP"),
        ("Region", "Thueringen", {}, "DE-TH"),
        ("Region", "Lombardy;Tuscany", {}, "IT-25 IT-52"),
        ("Region", "Bundesweit;Sueden", {"country": "DE"}, "DE Sueden"),
        ("Region", "Bundesweit;Bayern;Hessen", {}, "DE DE-BY DE-HE"),
        ("Region", "Total;Bayern;Hessen", {}, "DE-BY DE-HE Total"),
        ("Region", "Nord;Sud;Est", {"country": "FR"}, "Est Nord Sud"),
        ("Region", "NE;SW", {"country": "GB"}, "GB-NE GB-SW"),
        ("Meldeland", "Österreich;Belgien", {"region": "AT"}, "AT"),
        (
            "geo",
            "nl;pe;qc;bc;yk;" + ";".join(f"lab{n}" for n in range(7)),
            {"where": {"geo": ("nl", "yk")}},
            "CA-NL CA-YT",
        ),
        ("Região de Saúde (CIR)", "Betim;Curvelo", {}, "Betim Curvelo"),
        (
            "place",
            "Tocantins;" + ";".join(f"t{n}" for n in range(20)),
            {"country": "BR", "region": "Tocantins"},
            "Tocantins",
        ),
        ("municipio", "Bahia", {}, "Bahia"),
        ("municipio", "Fortaleza", {"region": "BR-CE"}, "BR-CE"),
        ("region,region id", "Bavière,9;Hesse,6;Saxony,14;Thür.,16", {}, "DE-BY DE-HE DE-SN DE-TH"),
        ("country,state", "Brazil,PA;United States,PA;Italy,", {}, "BR-PA IT US-PA"),
        ("geography,county,fips", "Ohio,All,39000;Ohio,Lake,39085", {}, "Lake US-OH"),
    ],
)
def test_places_become_iso_codes_where_the_table_proves_them(read, heading, names, options, codes):
    assert sorted(key.removesuffix(" 2024-W01") for key in read(table(heading, names), **options)) == codes.split()


def test_most_of_a_countrys_numbers_show_the_country(read):
    assert read(table("region", INSEE.replace(" ", ";"))).keys() >= {"FR-IDF 2024-W01", "FR-BRE 2024-W01"}


def test_namesakes_in_two_states_stay_apart(read):
    assert list(read(table("state,county", "Ohio,Lake;Texas,Lake"))) == ["Lake, US-OH 2024-W01", "Lake, US-TX 2024-W01"]


@pytest.mark.parametrize("names", ["11;24;53", "33;35", "08;09", "ca;ga;pa", "PR;SC;RS", "ca", "NE;NW;SE;SW"])
def test_codes_that_several_countries_use_need_the_country(read, names):
    with pytest.raises(WeekcastError, match=r"in column `region`, .*--country"):
        read(table("region", names))


def test_another_countrys_rows_never_become_the_region_asked_for(read):
    with pytest.raises(WeekcastError, match="no region `AT`, only `BE`"):
        read(table("unheard of", "Belgium"), region="AT")


@pytest.mark.parametrize(
    "place, region",
    [("Deutschland", "DE"), ("Lombardy", "IT-25"), ("Weltweit", None), ("Dans tous les pays", None), ("全球", None)],
)
def test_trends_places_in_any_language(place, region):
    text = f"Kategorie: Alle\n\nWoche,Grippe: ({place})\n2024-01-07,<1\n"
    [part] = signals_in(parse_table(text, "trends.csv"), Calendar.MMWR).series
    assert (part.region, part.names, part.values.tolist()) == (region, ["Grippe"], [[0.5]])
