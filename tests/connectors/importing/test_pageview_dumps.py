import json


def test_daily_rows_without_a_page_id_are_counted(weekcast, tmp_path):
    rows = "it.wikipedia Febbre mobile-web 2 A2\nit.wikipedia Febbre 7 desktop 5 B5\nit.wikipedia Grippe desktop 1 C1\n"
    (dump := tmp_path / "pageviews-20240101-user").write_text(rows)
    events = map(json.loads, weekcast("import", dump).stdout.splitlines())
    assert {event["page"]: event.get("views", 1) for event in events} == {"Febbre": 7, "Grippe": 1}
