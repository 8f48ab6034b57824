"""An alert in plain words. They are made from its numbers, since its own message is in English and names codes."""

from weekcast.engine.queries.notices import Notice
from weekcast.schemas.regions import ALL
from weekcast.schemas.sources import ILL, OFFICIAL, kind_of
from weekcast.schemas.times import parse_time
from weekcast.web.words.language import ENGLISH, Language, decimals_for
from weekcast.web.words.names import capitalised, concept_name, region_name, signal_name, source_name, target_name

_MOST_NAMED = 3


def alert_title(notice: Notice, language: Language = ENGLISH) -> str:
    """What and where, such as `Fever, Texas`."""
    if notice.kind == "feed_outage":
        return source_name(notice.source, language)
    names = [_subject(notice, signal, language) for signal in notice.signals[:_MOST_NAMED]]
    title = (" + " if notice.kind == "new_syndrome" else ", ").join(names)
    title += f" ({notice.stratum})" if notice.stratum else ""
    return title if notice.region == ALL else f"{title} · {region_name(notice.region, language)}"


def alert_detail(notice: Notice, language: Language = ENGLISH) -> str:
    """How much, against what."""
    say, number = language.say, language.number
    if notice.kind == "first_report":
        totals = {"alert.cases": notice.cases, "alert.deaths": notice.deaths}
        numbers = [say(key, count=n) for key, n in totals.items() if n]
        return " ".join([say("alert.first_report"), *([say("alert.read"), *numbers] if numbers else [])])
    if notice.last_event:
        return say("alert.silent", day=language.day(parse_time(notice.last_event)))
    if notice.observed is None or notice.expected is None:
        return ""
    observed = number(notice.observed)
    if notice.kind == "epidemic_threshold":
        fewest = 0 if notice.is_whole else decimals_for(notice.observed)
        pairs = [(number(notice.observed, n), number(notice.expected, n)) for n in range(fewest, fewest + 3)]
        estimate, threshold = next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])
        return say("alert.threshold", estimate=estimate, threshold=threshold)
    if notice.kind == "feed_outage":
        key = "collapse"
    elif notice.kind == "new_syndrome":
        key = "syndrome"
    else:
        key = "ill" if notice.signals[0].endswith(ILL) else notice.source.partition("/")[0]
    usual = usual_amount(notice.expected, notice.observed, language)
    return capitalised(say(f"alert.{key}", observed=observed, usual=usual, source=source_name(notice.source, language)))


def usual_amount(expected: float, observed: float, language: Language = ENGLISH) -> str:
    """What was expected, in whole numbers if what was observed is a count.

    >>> usual_amount(0.0679, 18), usual_amount(4.26, 18), usual_amount(0.0679, 0.31)
    ('under 1', 'about 4', 'about 0.0679')
    """
    is_count = float(observed).is_integer()
    if is_count and expected < 1:
        return language.say("number.under", value=1)
    return language.say("number.about", value=language.number(expected, 0 if is_count else None))


def _subject(notice: Notice, signal: str, language: Language) -> str:
    if notice.source == OFFICIAL:
        return target_name(signal, None, language)
    if kind_of(notice.source).counts_texts:
        return concept_name(signal.removesuffix(ILL), language)
    return capitalised(signal_name(notice.source, signal, language))
