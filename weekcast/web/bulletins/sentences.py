"""What both kinds of bulletin, and the dashboard, say about one series."""

from collections.abc import Sequence
from math import floor, isclose

from markupsafe import Markup

from weekcast.engine.queries.bulletin import Bulletin
from weekcast.schemas.outputs import Peak
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import shortened
from weekcast.web.words import Language
from weekcast.web.words.language import decimals_for

_LONGEST_NAME = 40
_SAME_SHARE = 0.05


def decimals_of(bulletin: Bulletin) -> int:
    """None for whole cases. Otherwise enough for three digits of the largest estimate, so that amounts line up."""
    largest = max(bulletin.headline.value, bulletin.change.previous if bulletin.change else 0)
    return 0 if bulletin.is_whole else decimals_for(largest)


def is_final(bulletin: Bulletin) -> bool:
    """The week's official figure is out, and is not expected to change."""
    return bulletin.newest_figure[0] == bulletin.week and bulletin.headline.low == bulletin.headline.high


def lead(bulletin: Bulletin, t: Language) -> Markup:
    """The week's estimate, how it compares with the week before, and whether its official figure is out."""
    now, before, decimals = bulletin.headline.value, bulletin.week_before, decimals_of(bulletin)
    amount = Markup("<b>{}</b>").format(f"{t.number(now, decimals)} {bulletin.unit or ''}".strip())
    key = "bulletin.figure_is" if is_final(bulletin) else "bulletin.we_estimate"
    text = t.html(key, days=t.week(bulletin.week, bulletin.calendar), amount=amount)
    if before is not None and not bulletin.earlier_years_only:
        is_same = isclose(now, before, rel_tol=_SAME_SHARE) or t.number(now, decimals) == t.number(before, decimals)
        move = "same" if is_same else "up" if now > before else "down"
        text += ", " + t.say(f"bulletin.{move}", before=t.number(before, decimals))
    week, figure = bulletin.newest_figure
    if week < bulletin.week:
        return text + ". " + t.say("bulletin.not_out")
    return (
        text + "."
        if is_final(bulletin)
        else text + ". " + t.say("bulletin.revisable", figure=t.number(figure, decimals))
    )


def peak_sentence(peak: Peak, calendar: Calendar, is_whole: bool, unit: str | None, t: Language) -> str:
    """The peak can be a hundred times this week's estimate, so its numbers have their own precision."""
    decimals, unit = 0 if is_whole else None, unit if unit and len(unit) <= _LONGEST_NAME else ""
    height, low, high = (float(f"{value:.3g}") for value in (peak.height, peak.low, peak.high))
    week, earliest, latest = map(calendar.parse, (peak.week, peak.earliest, peak.latest))
    is_past, between = peak.passed >= 0.5, t.between(low, high, decimals)
    if is_past:  # A peak that has been published has no range.
        between = "" if between == t.number(height, decimals) else f" ({between})"
    return t.say(
        "bulletin.peak_past" if is_past else "bulletin.peak_ahead",
        day=t.day(calendar.first_day(week)),
        days=t.days(calendar.first_day(earliest), calendar.last_day(latest)),
        height=f"{t.number(height, decimals)} {unit}".strip(),
        range=between,
    )


def first_few(names: Sequence[str], most: int, t: Language) -> str:
    """
    >>> first_few(["a", "b"], 2, Language("de")), first_few(["a", "b", "c"], 2, Language("de"))
    ('a und b', 'a, b und 1 weitere')
    """
    shown = [shortened(name, _LONGEST_NAME) for name in names[:most]]
    return t.say("bulletin.and_others", len(names) - most, names=", ".join(shown)) if names[most:] else t.listed(shown)


def rounded_to_add_up(start: float, parts: Sequence[float], end: float, decimals: int) -> list[float]:
    """The parts of the change from `start` to `end`, rounded so that the printed numbers add up.

    Those nearest to the next step are rounded up. A part that is exactly zero stays so.

    >>> rounded_to_add_up(5.774, [0.4745, 0.0, 0.7335, -0.254], 6.728, 2)
    [0.48, 0.0, 0.73, -0.25]
    """
    scale = 10**decimals
    steps = [floor(part * scale) for part in parts]
    missing = round(round(end, decimals) * scale) - round(round(start, decimals) * scale) - sum(steps)
    order = sorted((at for at, part in enumerate(parts) if part), key=lambda at: steps[at] - parts[at] * scale)
    order = (order if missing > 0 else order[::-1]) or [0]
    for turn in range(abs(missing)):
        steps[order[turn % len(order)]] += 1 if missing > 0 else -1
    return [step / scale for step in steps]
