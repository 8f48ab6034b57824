"""Write a hub's rounds, each from the figures that it could have known, in one pass over the history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from itertools import product
from pathlib import Path

from weekcast.connectors.files import read_text, write_whole
from weekcast.connectors.hubs import flusight
from weekcast.connectors.hubs.metadata import completed_metadata, metadata_path, metadata_text, read_metadata
from weekcast.connectors.hubs.rules import Hub, Round, read_hub
from weekcast.connectors.hubs.schedule import schedule_of
from weekcast.connectors.hubs.submission import (
    Forecast,
    check_submission,
    checked_model_id,
    submission_path,
    submission_text,
)
from weekcast.models.contract import History
from weekcast.operations.deployment import Deployment
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.operations.hubs.forecasts import RoundWriter
from weekcast.operations.hubs.histories import Inputs, hub_histories
from weekcast.operations.hubs.names import hub_target_named
from weekcast.operations.hubs.outlooks import Outlooks
from weekcast.operations.moments import day_of
from weekcast.schemas.errors import Misuse, WeekcastError
from weekcast.schemas.wording import counted, first_few


@dataclass(frozen=True)
class HubRequest:
    """What to write. The fields are the flags of `weekcast hub`."""

    hub: Path
    model_id: str
    inputs: Inputs = field(default_factory=Inputs)
    without: Sequence[str] = ()
    day: str | None = None
    first: str | None = None
    last: str | None = None
    metadata: Path | None = None
    no_metadata: bool = False


def submission_files(request: HubRequest, deployment: Deployment, feedback: Feedback = SILENT) -> dict[Path, str]:
    """The text of each file, by its place in the hub. All of them have passed the hub's rules."""
    hub, model_id = read_hub(request.hub), checked_model_id(request.model_id)
    rounds = _chosen_rounds(hub, request)
    histories = hub_histories(request.inputs, deployment, rounds, feedback)
    if request.first or request.last:
        rounds = _with_figures(rounds, [one for family in histories.values() for one in family], feedback)
    files = {} if request.no_metadata else _metadata(hub, request, histories)
    targets, outlooks = _targets(rounds, histories, request.without), {}
    for name, family in histories.items():
        outlooks[name] = Outlooks(family)
        feedback.say(f"`{family[0].target.name}` is written as {', '.join(f'`{one}`' for one in targets[name])}.")
    left_out: dict[str, set[str]] = {}
    for one in feedback.each("Forecasting", rounds):
        forecasts: list[Forecast] = []
        for name, family in histories.items():
            outlooks[name].move_to(schedule_of(one).closed)
            writer = RoundWriter(hub, one, outlooks[name], left_out)
            for target, history in product(targets[name], family):
                forecasts += writer.forecasts(history.target.series, target)
        if not forecasts:
            reasons = "; ".join(_remarks(left_out)) or "it has none of these targets"
            raise WeekcastError(f"there is nothing to write for the round {one.day}: {reasons}")
        check_submission(hub, one, forecasts)
        files[submission_path(model_id, one.day, hub.output_folder)] = submission_text(one.task_columns, forecasts)
    for remark in _remarks(left_out):
        feedback.say(f"Left out {remark}.")
    return files


def write_files(files: Mapping[Path, str], force: bool) -> None:
    """A file that is there may be what was really submitted, so a replay does not replace it unasked."""
    if not force and (there := [str(path) for path in files if path.exists()]):
        problem = f"{first_few(there, 3)} would change, so nothing was written"
        raise WeekcastError(f"{problem}: pass --force, or name another folder with --out")
    for path, text in files.items():
        write_whole(path, text.encode())


def _chosen_rounds(hub: Hub, request: HubRequest) -> list[Round]:
    if request.day and (request.first or request.last):
        raise Misuse("--round names one round: leave it out to write those of --from and --until")
    if request.day:
        first = last = day_of(request.day, "--round")
    elif request.first or request.last:
        first = day_of(request.first, "--from") if request.first else date.min
        last = day_of(request.last, "--until") if request.last else date.max
    else:
        today = _today()
        if not (due := [day for day, one in hub.rounds.items() if 0 <= (one.due - today).days < 7]):
            raise WeekcastError(f"no round is due in the next seven days: {_span(hub, today)}. Name one with --round")
        first = last = due[0]
    if not (found := [one for day, one in hub.rounds.items() if first <= day <= last]):
        asked = first if request.day else "in those dates"
        raise WeekcastError(f"the hub has no round {asked}: {_span(hub, last if first == date.min else first)}")
    return found


def _today() -> date:
    """Where it is earliest, so that a round counts as due for as long as its day lasts anywhere."""
    return (datetime.now(UTC) - timedelta(hours=12)).date()


def _span(hub: Hub, near: date) -> str:
    nearest = min(hub.rounds, key=lambda day: abs(day - near))
    return f"the hub's rounds run from {min(hub.rounds)} to {max(hub.rounds)}, and the nearest is {nearest}"


def _with_figures(rounds: list[Round], histories: list[History], feedback: Feedback) -> list[Round]:
    """The rounds from the first issue of the figures to the last."""
    calendar = histories[0].calendar
    times = [time for history in histories for time in history.figures.issued[[0, -1]].tolist()]
    first, last = (calendar.week_of(time - 1) for time in (min(times), max(times)))
    found = [one for one in rounds if first <= schedule_of(one).closed <= last]
    issued = f"the figures were issued from {calendar.label(first)} to {calendar.label(last)}"
    if not found:
        raise WeekcastError(f"there is nothing to write for those rounds: {issued}")
    if len(found) < len(rounds):
        feedback.say(f"Left out {counted(len(rounds) - len(found), 'round')}, since {issued}.")
    return found


def _targets(rounds: list[Round], names: Mapping[str, object], without: Sequence[str]) -> dict[str, list[str]]:
    """For each weekly target, itself and those that follow from it."""
    offered = {name for one in rounds for task in one.tasks for name in task.targets}
    wanted = offered - {hub_target_named(name, offered) for name in without}
    followers = {flusight.ADMISSIONS: flusight.OF_ADMISSIONS}
    return {name: [one for one in (name, *followers.get(name, ())) if one in wanted] for name in names}


def _metadata(hub: Hub, request: HubRequest, histories: Mapping[str, list[History]]) -> dict[Path, str]:
    """A file that is in the hub and complete stays as it is."""
    path, every = metadata_path(hub, request.model_id), [one for family in histories.values() for one in family]
    source = request.metadata or hub.folder / path
    given = read_metadata(source) if source.is_file() else {}
    inputs = "The official figures of the targets" + " and weekly signals" * any(one.columns for one in every) + "."
    is_default = all(one.target.model == "default" for one in every)
    fields = completed_metadata(hub, request.model_id, given, is_default, inputs)
    return {path: read_text(source) if fields == given else metadata_text(fields)}


def _remarks(left_out: Mapping[str, set[str]]) -> list[str]:
    return [f"{first_few(sorted(names), 5)}, where {reason}" for reason, names in left_out.items()]
