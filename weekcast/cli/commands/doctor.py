"""`weekcast doctor`."""

import time
from typing import TYPE_CHECKING

import click

from weekcast.cli.shared.deployment import with_deployment

if TYPE_CHECKING:
    from weekcast.operations.deployment import Deployment

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}
_INDENT = " " * 18


@click.command("doctor")
@click.option("--offline", is_flag=True, help="Do not call the feeds' services.")
@with_deployment
def command(deployment: "Deployment", offline: bool) -> None:
    """Check settings, broker, topics, feeds and history, and say what to do about each problem.

    It changes nothing, and the deployment may be running. It exits with 1 if something does not work; warnings, which
    are about the quality of the results, leave the exit code at 0.
    """
    from weekcast.operations.maintenance.doctor import examine

    severities = []
    for severity, subject, message, advice in examine(deployment, time.time(), with_feeds=not offline):
        severities.append(severity)
        click.echo(f"{click.style(f'{severity:8}', fg=_COLOURS[severity])} {subject:8} {' '.join(message.split())}")
        if advice:
            click.echo(_INDENT + advice)
    click.echo(f"Problems: {severities.count('problem')}. Warnings: {severities.count('warning')}.", err=True)
    if "problem" in severities:
        raise click.exceptions.Exit(1)
