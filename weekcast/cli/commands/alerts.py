"""`weekcast alerts`."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, get_args

import click
import msgspec

from weekcast.cli.shared.deployment import with_deployment
from weekcast.schemas.assessments import Assessment, Mark
from weekcast.schemas.csv_text import csv_text
from weekcast.schemas.outputs import Alert, AlertKind
from weekcast.schemas.times import format_time
from weekcast.schemas.wording import counted

if TYPE_CHECKING:
    from weekcast.operations.deployment import Deployment

_COLUMNS = (
    *("id", "kind", "region", "stratum", "signals", "week", "last_week", "state", "message"),
    *("acknowledged", "verdict", "notes"),
)
_AS_JSON = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
_NOTE = click.option("--note", default="", help="Add this note too.")
_BY = click.option("--by", default="", metavar="NAME", help="Sign it with this name.")


class _ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names_none = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        return super().parse_args(ctx, ["list", *args] if names_none else args)


@click.group("alerts", cls=_ListsByDefault)
def command() -> None:
    """List alerts, see their evidence, acknowledge them, and mark them true or false.

    With no command it lists them. The deployment may be running or not.
    """


@command.command("list")
@click.option("--all", "with_past", is_flag=True, help="Ended and withdrawn alerts too.")
@click.option("--unacknowledged", is_flag=True, help="Only alerts that nobody has acknowledged.")
@click.option("--kind", type=click.Choice(get_args(AlertKind), case_sensitive=False), help="Only this kind.")
@click.option("--region", help="Only alerts about this region, its parts, or what it is part of.")
@click.option("--signal", metavar="TEXT", help="Only alerts with this in a signal's name, such as ebola or :ill.")
@click.option("--since", metavar="DATE", help="Only alerts that lasted into the week of this day, or later.")
@_AS_JSON
@click.option("--csv", "as_csv", is_flag=True, help="Print a table for a spreadsheet, with verdicts and notes.")
@with_deployment
def list_(
    deployment: "Deployment", with_past: bool, unacknowledged: bool, as_json: bool, as_csv: bool, **wanted: str | None
) -> None:
    """List the ongoing alerts, newest first."""
    from weekcast.operations.alerts import assessed, find_alerts

    if as_json and as_csv:
        raise click.UsageError("give --json or --csv, not both")
    alerts = find_alerts(deployment.board(), **wanted)
    found = [pair for pair in assessed(deployment, alerts) if not (unacknowledged and pair[1].acknowledged)]
    shown = [pair for pair in found if with_past or pair[0].state == "ongoing"]
    if as_csv:
        click.echo(csv_text(_COLUMNS, (_row(*pair) for pair in shown)), nl=False)
    else:
        for alert, assessment in shown:
            click.echo(_json(alert, assessment) if as_json else _printable(_summary(alert, assessment)))
    past = f" --all adds {len(found) - len(shown):,} that ended or were withdrawn." * (len(found) > len(shown))
    click.echo(f"{counted(len(shown), 'alert' if with_past else 'ongoing alert')}.{past}", err=True)


@command.command()
@click.argument("alert_id", metavar="ID")
@_AS_JSON
@with_deployment
def show(alert_id: str, deployment: "Deployment", as_json: bool) -> None:
    """Show one alert with its evidence and notes."""
    from weekcast.operations.alerts import assessed

    board = deployment.board()
    ((alert, assessment),) = assessed(deployment, [board.alerts.required(alert_id)])
    if links := board.links.of(alert, time.time()):
        alert = msgspec.structs.replace(alert, evidence=alert.evidence | {"links": links})
    lines = [*_summary(alert, assessment), "", *_evidence(alert.evidence), *map(_mark_line, assessment.entries)]
    click.echo(_json(alert, assessment) if as_json else _printable(lines))


@command.command()
@click.argument("alert_ids", metavar="ID...", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Take the acknowledgement back.")
@_NOTE
@_BY
@with_deployment
def acknowledge(alert_ids: tuple[str, ...], undo: bool, note: str, by: str, deployment: "Deployment") -> None:
    """Say that someone has seen these alerts."""
    _add(deployment, alert_ids, Mark(time.time(), not undo, None, note, by))


@command.command()
@click.argument("alert_ids", metavar="ID...", nargs=-1, required=True)
@click.argument("verdict", type=click.Choice(["true", "false", "open"], case_sensitive=False))
@_NOTE
@_BY
@with_deployment
def mark(
    alert_ids: tuple[str, ...], verdict: Literal["true", "false", "open"], note: str, by: str, deployment: "Deployment"
) -> None:
    """Mark alerts true or false. `open` takes a verdict back."""
    _add(deployment, alert_ids, Mark(time.time(), True, verdict, note, by))


@command.command()
@click.argument("alert_id", metavar="ID")
@click.argument("text")
@_BY
@with_deployment
def note(alert_id: str, text: str, by: str, deployment: "Deployment") -> None:
    """Add a note to an alert."""
    if not text.strip():
        raise click.BadParameter("the note is empty", param_hint="TEXT")
    _add(deployment, (alert_id,), Mark(time.time(), True, None, text, by))


def _add(deployment: "Deployment", alert_ids: tuple[str, ...], new: Mark) -> None:
    from weekcast.operations.alerts import mark_alerts

    mark_alerts(deployment, alert_ids, new)
    click.echo(f"Saved for {counted(len(set(alert_ids)), 'alert')}.", err=True)


def _json(alert: Alert, assessment: Assessment) -> bytes:
    marks = [msgspec.to_builtins(one) | {"time": format_time(one.time)} for one in assessment.entries]
    said = {"acknowledged": assessment.acknowledged, "verdict": assessment.verdict, "marks": marks}
    return msgspec.json.encode(msgspec.to_builtins(alert) | said)


def _row(alert: Alert, assessment: Assessment) -> tuple[object, ...]:
    what = (alert.id, alert.kind, alert.region, alert.stratum, "; ".join(alert.signals), alert.week, alert.last_week)
    notes = "; ".join(_mark_line(one) for one in assessment.entries if one.note)
    return *what, alert.state, alert.message, str(assessment.acknowledged).lower(), assessment.verdict, notes


def _summary(alert: Alert, assessment: Assessment) -> list[str]:
    weeks = alert.week if alert.last_week == alert.week else f"{alert.week} to {alert.last_week}"
    said = [alert.state, weeks, "acknowledged" if assessment.acknowledged else "not acknowledged"]
    said += [f"marked {assessment.verdict}"] if assessment.verdict else []
    return [alert.id, f"  {', '.join(map(str, said))}", f"  {alert.message}"]


def _evidence(evidence: dict[str, Any]) -> Iterator[str]:
    for name, value in evidence.items():
        if isinstance(value, list) and value and (name in ("hints", "links") or isinstance(value[0], dict)):
            yield f"{name}:"
            yield from (f"  {_in_line(row)}" for row in value)
        else:
            yield f"{name}: {_in_line(value)}"


def _in_line(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_in_line(inner)}" for name, inner in value.items())
    return ", ".join(map(_in_line, value)) if isinstance(value, list) else "-" if value is None else str(value)


def _mark_line(one: Mark) -> str:
    act = f"marked {one.verdict}" if one.verdict else "acknowledged" if one.acknowledged else "unacknowledged"
    return " ".join(filter(None, (format_time(one.time), one.by, act))) + (f": {one.note}" if one.note else "")


def _printable(lines: list[str]) -> str:
    """Titles, page names and notes come from outside, and must not steer the terminal."""
    return "\n".join("".join(char if char.isprintable() else " " for char in line) for line in lines)
