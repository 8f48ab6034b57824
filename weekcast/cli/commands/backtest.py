"""`weekcast backtest`."""

import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from weekcast.cli.shared.columns import aligned
from weekcast.cli.shared.options import FILE, FILE_OR_STDIN, calendar_choice, with_settings
from weekcast.cli.shared.outputs import OUTPUT, check_outputs
from weekcast.cli.shared.progress import TERMINAL
from weekcast.cli.shared.table_options import with_table_options
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings


@click.command("backtest")
@click.option("--signals", type=FILE_OR_STDIN, help="A table of weekly signals. Without it, only the figures are used.")
@click.option("--official", type=FILE_OR_STDIN, required=True, help="A table of week, value and perhaps issued.")
@with_table_options()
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
def command(
    settings: Settings, out: Path | None, page: Path | None, protocol: str, assignments: tuple[str, ...], **flags: Any
) -> None:
    """Replay history week by week through the stream's own model, and score it.

    Each week is estimated from the signals up to it and the official figures published by its end, then compared
    with its final figure. The scores stand beside those of the same model without signals, and of repeating the newest
    figure (persistence). A file with several regions or strata runs them all together, unless --region picks one.
    """
    from weekcast.engine.backtest import Backtest
    from weekcast.engine.backtest.tables import estimate_table, findings, heading, score_tables
    from weekcast.operations.backtest import BacktestRequest, run_backtest
    from weekcast.operations.calendars import in_files_calendar, is_open
    from weekcast.schemas.csv_text import csv_text

    check_outputs(settings, out, page)
    files, fixed = [flags["signals"], flags["official"]], calendar_choice()
    request = BacktestRequest(**flags, parameters=dict(map(_parameter, assignments)), may_be_mmwr=is_open(fixed, files))
    request = replace(request, leave_season_out=protocol != "causal", report=bool(page))
    result = in_files_calendar(lambda chosen: run_backtest(chosen, request, TERMINAL), settings, fixed, files, TERMINAL)
    if out:
        out.write_text(csv_text(*estimate_table(result)), encoding="utf-8")
    details = result.details if isinstance(result, Backtest) else ""
    tables = (aligned([table.header, *table.rows], labels=2) for table in score_tables(result))
    parts = [heading(result), details, *tables, "\n".join(findings(result))]
    click.echo("\n\n".join(filter(None, parts)))
    if page and isinstance(result, Backtest):
        from weekcast.web.studies.backtest import backtest_page

        page.write_text(backtest_page(result), encoding="utf-8")


def _parameter(assignment: str) -> tuple[str, Any]:
    """A value is read as in the settings file, or else as text."""
    name, equals, text = assignment.partition("=")
    if not equals:
        raise WeekcastError(f"--set {assignment}: write it as NAME=VALUE")
    try:
        return name.strip(), tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return name.strip(), text
