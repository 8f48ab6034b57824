"""HTML pages from the templates in `templates/`. Every value is escaped unless it is `Markup`, as charts are."""

import re
from collections.abc import Callable, Iterable
from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from weekcast.schemas.regions import ALL
from weekcast.schemas.times import format_time, to_datetime
from weekcast.schemas.wording import counted, duration
from weekcast.web.maps.standings import shade
from weekcast.web.words import ENGLISH, Language, alerts, names

_LABELS: dict[str, Callable[[str], str]] = {
    "region": names.region_name,
    "target": names.target_name,
    "stratum": lambda stratum: stratum or ENGLISH.say("name.everyone"),
    "kind": lambda kind: ENGLISH.say(f"kind.{kind}"),
}


def labelled(values: Iterable[str], what: str) -> list[tuple[str, str]]:
    """The options of a list to choose from. Regions come in order of name.

    >>> labelled(["CH", "DE", "all"], "region")
    [('all', 'All regions'), ('DE', 'Germany'), ('CH', 'Switzerland')]
    """
    options = [(value, _LABELS[what](value)) for value in values]
    return sorted(options, key=lambda one: (one[0] != ALL, names.folded(one[1]))) if what == "region" else options


def moment(seconds: float) -> str:
    """
    >>> moment(0.0)
    '1 Jan 1970, 00:00 UTC'
    """
    time = to_datetime(seconds)
    return f"{ENGLISH.day(time.date(), 'medium')}, {time:%H:%M} UTC"


def with_code(message: str) -> Markup:
    """A message whose backticks become code.

    >>> with_code("<b>: see `text`")
    Markup('&lt;b&gt;: see <code>text</code>')
    """
    return Markup(re.sub("`([^`]*)`", r"<code>\1</code>", str(escape(message))))


environment = Environment(
    loader=PackageLoader("weekcast.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
environment.filters.update(number=ENGLISH.number, percent=ENGLISH.percent, chance=ENGLISH.chance, day=ENGLISH.day)
environment.filters.update(duration=duration, time=format_time, counted=counted, capitalised=names.capitalised)
environment.filters.update(region=names.region_name, source=names.source_name, target=names.target_name)
environment.filters.update(alert_title=alerts.alert_title, alert_detail=alerts.alert_detail)
environment.filters.update(labelled=labelled, moment=moment, with_code=with_code, as_day=date.fromisoformat)
# Any other address in an event, such as `javascript:`, must not become a link.
environment.tests.update(web_address=lambda url: str(url).lower().startswith(("http://", "https://")))
environment.globals.update(shade=shade, signal_name=names.signal_name, usual_amount=alerts.usual_amount)


def render(template: str, language: Language = ENGLISH, /, **values: object) -> str:
    """The page that a template makes of `values`. One that extends `base.html` needs a `title`.

    Filters speak English, unless given the language, which templates know as `t`.
    """
    return environment.get_template(template).render(values, t=language)
