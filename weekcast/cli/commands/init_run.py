"""The steps of `weekcast init`. Each does only what an earlier run left undone."""

import asyncio
import shlex
import time
from datetime import date

import click

from weekcast.cli.commands import init_pages
from weekcast.cli.commands.feed import CURSORS
from weekcast.cli.commands.feed_run import kafka_cursors
from weekcast.cli.commands.init_settings import Draft, Request, draft_settings
from weekcast.cli.commands.init_summary import summary
from weekcast.cli.shared.progress import progress
from weekcast.connectors.files import write_whole
from weekcast.connectors.settings_file import load_settings
from weekcast.operations import routine
from weekcast.operations.deployment import Deployment, FolderDeployment, KafkaDeployment
from weekcast.operations.imports import ImportPlan, carry_out, one_at_a_time, plan_import, wait_until
from weekcast.schemas.codec import encode
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Tick
from weekcast.schemas.settings import Settings

_STALE_WEEKS = 52
_BACKFILL_SECONDS = 90.0


def initialise(request: Request) -> None:
    draft = draft_settings(request)
    plan = _plan(_deployment(draft.settings), request, draft)
    write_whole(request.config, draft.text.encode())
    if draft.settings.inbox:
        draft.settings.inbox.mkdir(parents=True, exist_ok=True)
    click.echo(f"The settings are in {request.config}", err=True)

    given = [one for one in plan.series if one.given]
    weeks = [week for one in given for week in (*one.given, *one.held)]
    tick = _tick(draft.settings, max(weeks) + (draft.settings.target(*given[0].series).delay or 0))
    span = (draft.settings.calendar.first_day(week) for week in (min(weeks), max(weeks)))
    problems = _read_pageviews(request, draft, request.since or init_pages.first_day(*span), tick)
    for problem in problems:
        click.echo(f"Pageviews are missing: {problem}", err=True)

    deployment = _deployment(load_settings(request.config))
    with one_at_a_time(deployment), progress("Learning from the figures"):
        done = carry_out(deployment, _plan(deployment, request, draft))
        if deployment.board(or_empty=True).closing.progress:  # A worker may still be busy with the views.
            wait_until(deployment, lambda board: bool(board.figures.series()), _BACKFILL_SECONDS)
    click.echo(done, err=True)
    with progress("Backtesting"):
        lines = summary(deployment.board(or_empty=True), [one.series for one in given], time.time())
    click.echo("\n".join(lines))
    _say_what_next(request, deployment, bool(problems))


def _deployment(settings: Settings) -> Deployment:
    return FolderDeployment(settings, settings.state) if settings.state else KafkaDeployment(settings)


def _plan(deployment: Deployment, request: Request, draft: Draft) -> ImportPlan:
    plan = plan_import(deployment.board(or_empty=True), [request.official], draft.options)
    if not request.force:
        plan.refuse_if_doubtful("--force takes it as it is")
    return plan


def _tick(settings: Settings, last_week: int) -> Tick:
    """The clock goes to now. After figures that stopped long ago, it goes only as far as they can speak for."""
    now = int(time.time())
    is_stale = settings.calendar.week_of(now) - last_week > _STALE_WEEKS
    return Tick(settings.calendar.start(last_week), final=True) if is_stale else Tick(now)


def _read_pageviews(request: Request, draft: Draft, since: date, tick: Tick) -> list[str]:
    """Then move the clock, whether or not there are any. Return what went wrong."""
    contact, problems = None, list[str]()
    if not request.offline:
        try:
            contact = init_pages.contact_of(request, draft.settings)
            problems += init_pages.add_feeds(request, draft, contact, since)
        except WeekcastError as error:
            problems.append(str(error))
    settings = load_settings(request.config)
    on_kafka = kafka_cursors(request.config.with_name(CURSORS), settings)
    cursors = settings.state / routine.CURSORS if settings.state else on_kafka

    async def read() -> list[str]:
        async with _deployment(settings).sink() as deliver:
            failures = await init_pages.read_views(settings, contact, deliver, cursors) if contact else []
            await deliver([encode(tick)])
        return failures

    return problems + asyncio.run(read())


def _say_what_next(request: Request, deployment: Deployment, is_partial: bool) -> None:
    config = f"--config {shlex.quote(str(request.config))}"
    if isinstance(deployment, FolderDeployment):
        steps = {f"run {config} --serve": "keep it running, with its dashboard"}
    else:
        steps = {f"worker {config}": "count and nowcast", f"feed all {config} --kafka": "follow the pageviews"}
    steps[f"report {config}"] = "write the bulletin"
    width = max(map(len, steps))
    lines = ["", "Next:", *(f"  weekcast {step:{width}}  # {purpose}" for step, purpose in steps.items())]
    click.echo("\n".join(lines + ["Run `weekcast init` again to add the missing pageviews."] * is_partial), err=True)
