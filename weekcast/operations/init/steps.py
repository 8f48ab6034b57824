"""The steps of `weekcast init`. Each does only what an earlier run left undone."""

import asyncio
import time
from datetime import date
from typing import NamedTuple

from weekcast.connectors.files import write_whole
from weekcast.connectors.settings_file import load_settings
from weekcast.connectors.storage.documents import Documents
from weekcast.operations.deployment import Deployment, deployment_of
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.operations.imports import ImportPlan, carry_out, one_at_a_time, plan_import, wait_until
from weekcast.operations.init import pageviews
from weekcast.operations.init.settings import Draft, Request, draft_settings
from weekcast.operations.init.summary import summary
from weekcast.schemas.codec import encode
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Tick
from weekcast.schemas.settings import Settings

_STALE_WEEKS = 52
_BACKFILL_SECONDS = 90.0


class Initialised(NamedTuple):
    deployment: Deployment
    summary: list[str]
    """Lines that give each series' estimate and track record."""
    problems: list[str]
    """Why pageviews are missing, if any are."""


def initialise(request: Request, feedback: Feedback = SILENT) -> Initialised:
    """Write the settings, read the pageviews, import the figures and backtest."""
    draft = draft_settings(request)
    feedback.say("\n".join(draft.plan.lines()))
    plan = _plan(deployment_of(draft.settings), request, draft)
    write_whole(request.config, draft.text.encode())
    if draft.settings.inbox:
        draft.settings.inbox.mkdir(parents=True, exist_ok=True)
    feedback.say(f"The settings are in {request.config}")

    given = [one for one in plan.series if one.given]
    weeks = [week for one in given for week in (*one.given, *one.held)]
    tick = _tick(draft.settings, draft.settings.target(*given[0].series).due_week(max(weeks)))
    span = (draft.settings.calendar.first_day(week) for week in (min(weeks), max(weeks)))
    problems = _read_pageviews(request, draft, request.since or pageviews.first_day(*span), tick, feedback)
    for problem in problems:
        feedback.say(f"Pageviews are missing: {problem}")

    deployment = deployment_of(load_settings(request.config))
    with one_at_a_time(deployment), feedback.progress("Learning from the figures"):
        done = carry_out(deployment, _plan(deployment, request, draft))
        if deployment.board(or_empty=True).closing.progress:  # A worker may still be busy with the views.
            wait_until(deployment, lambda board: bool(board.figures.series()), _BACKFILL_SECONDS)
    feedback.say(done)
    with feedback.progress("Backtesting"):
        lines = summary(deployment.board(or_empty=True), [one.series for one in given], time.time())
    return Initialised(deployment, lines, problems)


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


def _read_pageviews(request: Request, draft: Draft, since: date, tick: Tick, feedback: Feedback) -> list[str]:
    """Read the pageviews, if there are any, and then move the clock. Return what went wrong."""
    contact, problems = None, list[str]()
    if not request.offline:
        try:
            contact = pageviews.contact_of(request, draft.settings, feedback)
            problems += pageviews.add_feeds(request, draft, contact, since, feedback)
        except WeekcastError as error:
            problems.append(str(error))
    settings = load_settings(request.config)
    deployment = deployment_of(settings)

    async def read(cursors: Documents) -> list[str]:
        async with deployment.sink() as deliver:
            failures = await pageviews.read_views(settings, contact, deliver, cursors, feedback) if contact else []
            await deliver([encode(tick)])
        return failures

    with deployment.cursors() as cursors:
        return problems + asyncio.run(read(cursors))
