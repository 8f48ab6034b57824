"""`weekcast run`."""

from contextlib import nullcontext, suppress
from itertools import islice
from pathlib import Path

import click

from weekcast.cli.shared.options import FILE_OR_STDIN, FOLDER, calendar_choice, with_settings
from weekcast.cli.shared.outputs import given_files
from weekcast.cli.shared.progress import TERMINAL, progress
from weekcast.cli.shared.service import final_option, interrupted_by_sigterm, with_logs, with_web
from weekcast.operations.event_input import EventInput
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Settings
from weekcast.schemas.wording import series_name

_SHOWN_PROBLEMS = 10


@click.command("run")
@click.argument("files", metavar="FILE...", nargs=-1, type=FILE_OR_STDIN)
@click.option(
    "--out",
    "--state",
    "-o",
    type=FOLDER,
    envvar="WEEKCAST_STATE",
    metavar="DIR",
    help="The folder for the state and the outputs.  [default: `state` in the settings]",
)
@final_option
@click.option("--serve", is_flag=True, help="Keep running: serve the views, follow the feeds and watch the inbox.")
@with_settings
@with_web
@with_logs
def command(files: tuple[Path, ...], out: Path | None, final: bool, serve: bool, settings: Settings) -> None:
    """Run the pipeline without a broker, keeping its state in a folder.

    Each FILE holds one JSON event a line, plain or gzip; - is standard input. Outputs are appended to
    nowcasts.jsonl, alerts.jsonl and rejected.jsonl in DIR. A later run continues from DIR, in its calendar, and skips
    what it has counted before. The end of a file closes no week: see --final.

    With neither FILE nor --serve, it reads the settings' feeds and inbox once. Alerts go to their [delivery].
    """
    source = EventInput(files, TERMINAL)
    source.give_receipts()  # Before the slow imports, since a feed waits for that only so long.

    from weekcast.connectors.formats.event_files import total_bytes
    from weekcast.connectors.storage.folder import has_state
    from weekcast.engine.queries.checkup import stray_figures
    from weekcast.operations import routine
    from weekcast.operations.calendars import fixed_calendar, with_calendar
    from weekcast.operations.deployment import FolderDeployment
    from weekcast.operations.overwriting import refuse_own_files
    from weekcast.streams.embedded.session import embedded

    if not (out := out or settings.state):
        raise click.UsageError("name the folder: --out DIR, or `state` in the settings")
    if not (files or serve or has_state(out) or settings.state or settings.inbox or settings.feeds.count):
        raise click.UsageError("name at least one FILE, or pass --serve")
    refuse_own_files(out, settings, given_files())
    is_pipe = total_bytes(files) is None  # It may never end.
    # A folder keeps its calendar for good, so a new one takes that of its first events. With --serve, the views must
    # start at once, and cannot wait for a pipe to bring some.
    calendar, inputs = fixed_calendar(calendar_choice(), out), source.files()
    if not calendar and files and not (serve and is_pipe):
        inputs, calendar = source.files_with_calendar()
    deployment = FolderDeployment(with_calendar(settings, calendar), out)
    with interrupted_by_sigterm(), embedded(deployment.settings, out, serve) as session:
        source.store = session.store
        routine.start(session, deployment, delivers=serve or is_pipe, follows=serve)
        if serve:
            click.echo(f"Serving on {session.pipeline.url}", err=True)
        with suppress(KeyboardInterrupt) if serve else nullcontext():
            session.pipeline.hold(not is_pipe)
            problems = [] if files or serve else routine.read_sources(session, deployment)
            for batches in inputs:
                session.count(batches, source.account)
            with progress("Estimating"):
                board = session.finish(final and source.is_whole)
            source.finish()
            closed = board.closing.closed
            weeks = "No week has closed" if closed is None else f"Closed up to {board.settings.calendar.label(closed)}"
            click.echo(f"{weeks}; {len(board.figures.series())} series; outputs are in {out}", err=True)
            _say_problems(board.nowcasts.problems())
            for check in islice(stray_figures(board), _SHOWN_PROBLEMS):
                click.echo(f"Warning: {check.message}. {check.advice}", err=True)
            if serve:
                session.pipeline.hold(False)
                session.wait()
    if not serve:
        routine.conclude(deployment, problems)


def _say_problems(problems: dict[Series, str]) -> None:
    for series, problem in islice(sorted(problems.items()), _SHOWN_PROBLEMS):
        click.echo(f"No estimate of {series_name(series)}: {problem}", err=True)
    if len(problems) > _SHOWN_PROBLEMS:
        click.echo(f"{len(problems):,} series have no estimate: `weekcast doctor` lists them", err=True)
