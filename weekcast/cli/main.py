"""The command group. Each command lives in its own module, which imports heavy libraries only when it runs."""

import gc
import os
import sys
from contextlib import redirect_stdout
from difflib import get_close_matches
from importlib import import_module

import click

from weekcast.schemas.errors import Misuse, WeekcastError, file_problem

COMMANDS = {
    "demo": "Run the whole pipeline on a simulated season.",
    "init": "Go from a table of official figures to settings and a first estimate.",
    "run": "Run the pipeline without a broker, keeping its state in a folder.",
    "worker": "Run the pipeline as a Faust worker on Kafka.",
    "send": "Send files of events to Kafka.",
    "tail": "Print nowcasts, alerts or rejected records from Kafka.",
    "feed": "Follow a live source.",
    "alerts": "List alerts, acknowledge them, and mark them true or false.",
    "deliver": "Deliver alerts to webhooks, Alertmanager, mail and chat.",
    "import": "Turn publishers' files and plain tables into events.",
    "export": "Write nowcasts as CSV or hubverse model output.",
    "report": "Write the weekly bulletin.",
    "backtest": "Replay history week by week and score a model.",
    "hub": "Write submissions to a forecast hub, checked against its rules.",
    "score": "Rank hubverse forecasts against the final figures.",
    "counts": "Print weekly counts for files of events.",
    "tag": "Print each post's language, country and medical mentions.",
    "lexicon": "Show, search, extend and import medical terms.",
    "pages": "Choose Wikipedia pages related to a seed page.",
    "fetch": "Download the public fluTN data of the Wikipedia paper.",
    "keywords": "Choose news keywords related to a seed word.",
    "topics": "Train, show and report topics across languages.",
    "syndromes": "Score syndrome discovery against a file of diagnoses.",
    "schema": "Print the JSON Schema of events or outputs.",
    "backup": "Save a consistent copy of a deployment, even while it runs.",
    "restore": "Make a deployment from a backup, in a folder or on Kafka.",
    "repair": "Rebuild the counts, put the clock back, or drop data.",
    "doctor": "Check settings, broker, topics, feeds and history.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if not ctx.resilient_parsing and (close := get_close_matches(cmd_name, COMMANDS, 1)):
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {close[0]!r}?")
            return None
        return import_module(f"weekcast.cli.commands.{'import_' if cmd_name == 'import' else cmd_name}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Misuse as error:
            raise click.UsageError(str(error)) from None
        except WeekcastError as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException(
                "out of memory. What was stored is intact: give the command more memory or less input at a time"
            ) from None
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            raise click.ClickException(file_problem(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="weekcast")
def cli() -> None:
    """How much disease is about this week, before the official figure says so."""


def main() -> None:
    # The matrices are small: more BLAS threads only add start-up time and contention.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A history is very many small objects that stay. By default the collector goes through them again and again.
    gc.set_threshold(50_000)
    # Always buffered: under PYTHONUNBUFFERED, a write that a closed pipe cuts short would pass for a whole one.
    try:
        with open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False) as output, redirect_stdout(output):
            cli()
    except BrokenPipeError:  # Closing flushes what is left.
        sys.exit(1)
    finally:
        gc.freeze()  # Python would go through every object once more as it ends.
