import pytest

from weekcast.connectors.tables import official_in, table_from_bytes
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.weeks import Calendar


@pytest.fixture
def saved(tmp_path):
    """Save text, byte for byte, and give its path."""

    def save(text):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode())
        return path

    return save


@pytest.fixture
def read():
    """The newest figures of a table, by region, stratum if any, and week. `calendar` is `iso` or `mmwr`."""

    def run(content, calendar="iso", **choices):
        calendar, options = Calendar(calendar), TableOptions(**choices)
        table = table_from_bytes(content.encode() if isinstance(content, str) else content, "table", options)
        return {
            " ".join(filter(None, (series.region, series.stratum, calendar.label(week)))): value
            for series in official_in(table, calendar, options).series
            for week, _, value in series.figures
        }

    return run
