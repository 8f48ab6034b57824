"""`weekcast backtest`."""

import tomllib
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec import structs

from weekcast.cli.shared.options import FILE, FILE_OR_STDIN, calendar_choice, with_settings
from weekcast.cli.shared.outputs import OUTPUT, check_outputs
from weekcast.cli.shared.progress import TERMINAL, progress
from weekcast.schemas.errors import BadValue, WeekcastError
from weekcast.schemas.regions import ALL, normal_region
from weekcast.schemas.settings import Settings

if TYPE_CHECKING:
    from weekcast.engine.backtest import Backtest
    from weekcast.engine.backtest_tables import ScoreTable


@click.command("backtest")
@click.option("--signals", type=FILE_OR_STDIN, help="A table of weekly signals. Without it, only the figures are used.")
@click.option("--official", type=FILE_OR_STDIN, required=True, help="A table of week, value and perhaps issued.")
@click.option("--target", help="Which target, if the file or the settings have several.")
@click.option("--region", help="Which region, if the files have several.")
@click.option("--column", help="Which column of the official file holds the values, if several could.")
@click.option(
    "--delay",
    type=click.IntRange(0, 52),
    help="When week W ends, figures up to W minus this are known (default 2). An issued column overrides it.",
)
@click.option("--model", help="default, lasso, pls-svr, news-svm, or such as river.linear_model.LinearRegression.")
@click.option("--set", "--param", "assignments", multiple=True, metavar="NAME=VALUE", help="A parameter of the model.")
@click.option("--only", type=FILE, help="A file of signal names: no others are used.")
@click.option(
    "--protocol",
    type=click.Choice(["causal", "leave-season-out"], case_sensitive=False),
    default="causal",
    help="Train on what was known at the time (the default), or on every other season.",
)
@click.option("--train-from", metavar="WEEK", help="Learn from no earlier week.")
@click.option("--train-until", metavar="WEEK", help="Train once, up to this week, and estimate the weeks after.")
@click.option("--score-from", metavar="WEEK", help="The first week to score and write. Earlier ones still train.")
@click.option("--score-until", metavar="WEEK", help="The last week to score and write.")
@click.option("--horizons", is_flag=True, help="Also estimate the unpublished weeks before each week, and four after.")
@click.option("--out", "-o", type=OUTPUT, help="Write each estimate and its quantiles to this CSV file.")
@click.option("--report", "page", type=OUTPUT, help="Write one HTML page with charts.")
@with_settings
def command(settings: Settings, out: Path | None, page: Path | None, **options: Any) -> None:
    """Replay history week by week through the stream's own model, and score it.

    Each week is estimated from the signals up to it and the official figures published by its end, then compared
    with its final figure. The scores stand beside those of the same model without signals, and of repeating the newest
    figure (persistence).
    """
    from weekcast.engine.backtest_tables import ESTIMATE_COLUMNS, estimate_rows, findings, heading, score_tables
    from weekcast.operations.calendars import in_files_calendar
    from weekcast.schemas.csv_text import csv_text

    check_outputs(settings, out, page)
    files = [options["signals"], options["official"]]
    result = in_files_calendar(partial(_run, options=options), settings, calendar_choice(), files, TERMINAL)
    if out:
        out.write_text(csv_text(ESTIMATE_COLUMNS, estimate_rows(result)), encoding="utf-8")
    if page:
        from weekcast.web.backtest_page import backtest_page

        page.write_text(backtest_page(result), encoding="utf-8")
    parts = [heading(result), result.details, *map(_aligned, score_tables(result)), "\n".join(findings(result))]
    click.echo("\n\n".join(filter(None, parts)))


def _run(settings: Settings, options: dict[str, Any]) -> "Backtest":
    from weekcast.connectors.history_files import read_history
    from weekcast.connectors.tables import read_official
    from weekcast.connectors.tables.regions import region_among
    from weekcast.engine.backtest import Plan, backtest

    calendar, region = settings.calendar, options["region"] and normal_region(options["region"])
    named = [normal_region(table.region) for table in settings.targets if table.region]
    if region and named and (code := region_among(region, named)) in named:
        region = code
    weeks: dict[str, Any] = {
        name: _week(settings, name, options[name])
        for name in ("train_from", "train_until", "score_from", "score_until")
    }
    plan = Plan(leave_season_out=options["protocol"] != "causal", horizons=options["horizons"], **weeks)
    target = settings.target(*_series(settings, options["target"], region))
    given = {name: options[name] for name in ("delay", "model", "only") if options[name] is not None}
    inherited = target.parameters if options["model"] in (None, target.model) else {}
    target = structs.replace(target, **given, parameters=inherited | dict(map(_parameter, options["assignments"])))
    official = read_official(options["official"], calendar, options["target"], region, options["column"])
    history = read_history(calendar, target, official, options["signals"])
    with progress("Backtesting", 1.0) as advance:
        return backtest(history, plan=plan, advance=advance)


def _series(settings: Settings, name: str | None, region: str | None) -> tuple[str, str]:
    """The target and region whose settings apply. Where the settings have only one, it need not be named."""
    names = {name} if name else {table.name for table in settings.targets} or {"official"}
    if len(names) > 1:
        raise WeekcastError(f"the settings have several targets; choose with --target: {', '.join(sorted(names))}")
    regions = (
        {region} if region else {table.region or ALL for table in settings.targets if table.name in names} or {ALL}
    )
    if len(regions) > 1 and ALL not in regions:
        raise WeekcastError(f"the settings have several regions; choose with --region: {', '.join(sorted(regions))}")
    return names.pop(), ALL if ALL in regions else normal_region(regions.pop())


def _week(settings: Settings, option: str, label: str | None) -> int | None:
    try:
        return None if label is None else settings.calendar.parse(label)
    except BadValue as error:
        raise WeekcastError(f"--{option.replace('_', '-')}: {error}") from None


def _parameter(assignment: str) -> tuple[str, Any]:
    """A value is read as in the settings file, or else as text."""
    name, equals, text = assignment.partition("=")
    if not equals:
        raise WeekcastError(f"--set {assignment}: write it as NAME=VALUE")
    try:
        return name.strip(), tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return name.strip(), text


def _aligned(table: "ScoreTable") -> str:
    rows = [table.header, *table.rows]
    forms = [f"{'<' if at < 2 else '>'}{max(map(len, column))}" for at, column in enumerate(zip(*rows, strict=True))]
    return "\n".join("  ".join(map(format, row, forms)) for row in rows)
