"""The dashboard: a few pages with no script and no outside file. Each answers one of the week's questions."""

from collections.abc import Callable

from weekcast.web.dashboard.alert import alert_page
from weekcast.web.dashboard.alert_list import alert_list_page
from weekcast.web.dashboard.data import data_page
from weekcast.web.dashboard.overview import overview_page
from weekcast.web.dashboard.region import region_page
from weekcast.web.dashboard.signals import signals_page
from weekcast.web.dashboard.visit import ALERT, ALERTS, DATA, HOME, SIGNALS, Visit
from weekcast.web.maps.sheets import all_sheets
from weekcast.web.pages import environment
from weekcast.web.words.names import region_name


def prepare() -> None:
    """Load the templates, maps and names of regions. It takes a moment, which the first visitor should not wait for."""
    for name in environment.list_templates(filter_func=lambda name: not name.startswith("bulletins/")):
        environment.get_template(name)
    all_sheets()
    region_name("US-TX")


def home_page(visit: Visit) -> str:
    """The overview, or the page of the region that the query names. With no figures there are only signals to show."""
    regions = {series.region for series in visit.standings.series}
    if not regions:
        return signals_page(visit)
    return region_page(visit) if visit.query.get("region") or len(regions) == 1 else overview_page(visit)


PAGES: dict[str, Callable[[Visit], str]] = {
    HOME: home_page,
    ALERTS: alert_list_page,
    ALERT: alert_page,
    SIGNALS: signals_page,
    DATA: data_page,
}
"""By their address, which is relative so that the pages also work under a proxy's prefix."""
