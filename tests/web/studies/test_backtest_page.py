import re

from tests.web.visiting import text_of


def test_signals_that_make_no_clear_difference_are_not_said_to_help(weekcast, shared_data, tmp_path):
    """The scored weeks begin with the last week of a season, which has no peak to find."""
    folder, page = shared_data / "series" / "bluesky-france", tmp_path / "backtest.html"
    files = ("--official", folder / "official.csv", "--signals", folder / "signals.csv", "--report", page)
    weekcast("backtest", *files, "--delay", 2, "--score-from", "2024-W27", "--score-until", "2025-W10")
    text = text_of(page.read_text())
    assert re.search(r"No clear difference from the signals: .*\(90% interval \d+% higher to", text)
    assert re.search(r"in \d of 1 season\.", text)
