"""`weekcast score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.shared.columns import aligned
from weekcast.cli.shared.options import FILE_OR_STDIN
from weekcast.cli.shared.outputs import OUTPUT, check_outputs
from weekcast.cli.shared.progress import TERMINAL
from weekcast.cli.shared.table_options import with_table_options
from weekcast.schemas.errors import WeekcastError

if TYPE_CHECKING:
    from weekcast.studies.scoreboard import Scoreboard


@click.command("score")
@click.argument("forecasts", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--official", type=FILE_OR_STDIN, required=True, help="A table of the figures. The newest issue counts.")
@click.option("--hub-target", metavar="NAME", help="Which of the forecasts' targets, if they have several.")
@click.option("--baseline", metavar="MODEL", help="Its relative WIS is 1.  [default: the one named ...baseline]")
@click.option("--horizon", "horizons", type=int, multiple=True, help="Only this horizon of the hub's. Can be repeated.")
@click.option("--without", metavar="REGION", multiple=True, help="Leave out this region, such as US. Can be repeated.")
@click.option("--from", "first", metavar="DATE", help="The first round to score.")
@click.option("--until", "last", metavar="DATE", help="The last round to score.")
@click.option(
    "--by",
    type=click.Choice(["horizon", "region"], case_sensitive=False),
    multiple=True,
    help="Also print the ranking for each horizon, or each region.",
)
@click.option("--out", "-o", type=OUTPUT, help="Write the rankings, overall, by horizon and by region, as CSV.")
@click.option("--each", type=OUTPUT, help="Write every forecast's scores as CSV.")
@click.option("--report", "page", type=OUTPUT, help="Write one HTML page with the rankings and charts.")
@with_table_options()
def command(by: tuple[str, ...], out: Path | None, each: Path | None, page: Path | None, **options: Any) -> None:
    """Rank the quantile forecasts in hubverse files against the final figures.

    Each PATH is a CSV or Parquet file, a folder of them, or a hub. The score is the weighted interval score (WIS), with
    its parts, on the natural and the log scale. Models are ranked by relative WIS, which compares each pair of them on
    the tasks that both have done.
    """
    from weekcast.connectors.hubs.model_output import output_files
    from weekcast.operations.hubs.scoring import ScoreRequest, score_files
    from weekcast.operations.overwriting import refuse_overwriting
    from weekcast.schemas.csv_text import csv_text
    from weekcast.schemas.settings import Settings
    from weekcast.studies.scoreboard import FORECAST_COLUMNS, STANDING_COLUMNS

    request = ScoreRequest(files := output_files(options.pop("forecasts")), **options)
    check_outputs(Settings(), out, each, page)
    refuse_overwriting([path for path in (out, each, page) if path and path.exists()], Settings(), files)
    board, problems = score_files(request, TERMINAL)
    if out:
        out.write_text(csv_text(STANDING_COLUMNS, board.standing_rows()), encoding="utf-8")
    if each:
        each.write_text(csv_text(FORECAST_COLUMNS, board.forecast_rows()), encoding="utf-8")
    if page:
        from weekcast.web.studies.scores import score_page

        page.write_text(score_page(board), encoding="utf-8")
    click.echo("\n\n".join([board.heading(), *(_table(board, name) for name in ("all", *by))]))
    if problems:
        raise WeekcastError("\n".join(["these files are not in the ranking:", *problems]))


def _table(board: "Scoreboard", name: str) -> str:
    from weekcast.studies.scoreboard import SHOWN_HEADER

    if name == "all":
        return aligned([SHOWN_HEADER, *board.shown_rows(board.overall)], labels=2)
    rows = [(str(group), *row) for group, ranked in board.standings[name].items() for row in board.shown_rows(ranked)]
    return aligned([(name, *SHOWN_HEADER), *rows], labels=3)
