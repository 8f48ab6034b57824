"""The settings that follow from `weekcast init`'s flags and file."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from msgspec import structs

from weekcast.connectors import settings_draft
from weekcast.connectors.files import read_text
from weekcast.connectors.importing import ImportOptions
from weekcast.connectors.tables import OfficialSeries, TablePlan, TableReading, official_in, open_table
from weekcast.connectors.tables.cells import heading_key
from weekcast.engine.geography import Geography, languages
from weekcast.operations.calendars import chosen_calendar, fixed_calendar, in_files_calendar
from weekcast.operations.overwriting import refuse_overwriting
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.regions import normal_region
from weekcast.schemas.settings import Settings, parse_settings
from weekcast.schemas.settings.imports import TableOptions
from weekcast.schemas.sources import NEWS, PAGEVIEW, POST, SIGNAL
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wiki_names import edition_code

_MOST_LANGUAGES = 3


@dataclass(frozen=True)
class Request:
    """What to set up. The fields are the flags of `weekcast init`."""

    official: Path
    disease: str
    table: TableOptions = TableOptions()  # noqa: RUF009
    """How to read the file."""
    unit: str | None = None
    delay: int | None = None
    calendar: str | None = None
    force: bool = False
    contact: str | None = None
    languages: tuple[str, ...] = ()
    seed: str | None = None
    top: int = 30
    since: date | None = None
    offline: bool = False
    wiki_url: str | None = None
    views_url: str | None = None
    config: Path = Path("weekcast.toml")
    broker: str | None = None
    prefix: str | None = None


@dataclass(frozen=True)
class Draft:
    text: str
    settings: Settings
    options: ImportOptions
    """How to import the official file."""
    languages: list[str]
    plan: TablePlan


def draft_settings(request: Request) -> Draft:
    """Nothing is written. Of a file that exists, all is kept, and a target is added only if it has none."""
    text = read_text(request.config) if request.config.exists() else ""
    existing = parse_settings(text, request.config)
    refuse_overwriting([request.config], existing, [request.official])
    reading = _read_series(request, existing, _fixed_calendar(request, text, existing))
    calendar, found = reading.plan.calendar, reading.series
    name, regions = found[0].target or "", {series.region or "" for series in found}
    usual = _languages(regions, existing)
    spoken = list(map(edition_code, request.languages)) or usual
    region = found[0].region if request.table.region else None
    rule = structs.asdict(structs.replace(request.table, target=name, region=region))
    options = ImportOptions(calendar, **rule)
    kafka = {"brokers": request.broker, "prefix": request.prefix} if request.broker or request.prefix else None
    text = settings_draft.with_deployment(text, calendar, kafka)
    if not existing.targets:
        sources = [POST, NEWS, SIGNAL + "*", *(f"{PAGEVIEW}{code}.wikipedia" for code in spoken)]
        delay = existing.delay if request.delay is None else request.delay
        text += settings_draft.target_tables(name, delay, request.unit, sources if request.languages else None, rule)
    settings = parse_settings(text, request.config)
    _check_same(request, settings, name, region)
    return Draft(text, settings, options, spoken, reading.plan)


def _fixed_calendar(request: Request, text: str, existing: Settings) -> Calendar | None:
    written, chosen = chosen_calendar(None, text), chosen_calendar(request.calendar, text)
    if written and written != chosen:
        raise WeekcastError(f"{request.config} counts {written} weeks: for {chosen}, start in another folder")
    return fixed_calendar(chosen, existing.state)


def _read_series(request: Request, existing: Settings, fixed: Calendar | None) -> TableReading[OfficialSeries]:
    """The series of one target, in the file's own calendar unless one is fixed.

    A table that names its target keeps that name, since the inbox will read it so.
    """
    table, wanted = open_table(request.official, request.table), request.table.target
    options = structs.replace(request.table, target=wanted or request.disease.strip())

    def read(settings: Settings) -> TableReading[OfficialSeries]:
        return official_in(table, settings.calendar, options, may_be_mmwr=not fixed, renames=False)

    reading = in_files_calendar(read, existing, fixed, ())
    first = reading.series[0]
    if wanted and heading_key(wanted) != heading_key(first.target or ""):
        raise WeekcastError(f"{table.source}: it has no target `{wanted}`, only `{first.target}`")
    if first.region is None:
        raise WeekcastError(f"{table.source}: it names no region: give --region, such as --region IT")
    return reading


def _languages(regions: set[str], settings: Settings) -> list[str]:
    geography = Geography(settings.groups)
    countries = sorted({country for region in regions for country in geography.countries(region)})
    return list(dict.fromkeys(code for country in countries for code in languages(country)))[:_MOST_LANGUAGES]


def _check_same(request: Request, settings: Settings, name: str, region: str | None) -> None:
    """A flag that the settings contradict would otherwise be ignored in silence."""
    regions = {rule.region and normal_region(rule.region) for rule in settings.imports if rule.target == name}
    if name not in {target.name for target in settings.targets} or not (not regions or regions & {region, None}):
        raise WeekcastError(
            f"{request.config} describes other figures than {name} in {region or 'these regions'}: add them there and "
            "use `weekcast import`, or start in another folder"
        )
    target = settings.target(name, region or "")
    kept: dict[str, object] = {"delay": target.delay, "unit": target.unit}
    kept |= {} if settings.state else {"broker": settings.kafka.brokers, "prefix": settings.kafka.prefix}
    for flag in ("delay", "unit", "broker", "prefix"):
        if getattr(request, flag) not in (None, kept.get(flag)):
            raise WeekcastError(f"{request.config} exists, and has another {flag}: change it there, not with --{flag}")
