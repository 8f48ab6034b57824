"""Charts for a notebook's cell: pieces of HTML that bring their own styles, and change none of the page around them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice
from math import inf
from typing import Any, TypeVar

from markupsafe import Markup

from weekcast.engine.backtest import MODEL, Backtest, JointBacktest
from weekcast.engine.backtest.tables import findings, heading, score_tables
from weekcast.engine.board.board import Board
from weekcast.engine.queries.as_of import as_estimate
from weekcast.engine.queries.track_record import track_record
from weekcast.models.contract import Estimate
from weekcast.schemas.outputs import PROBABILITIES
from weekcast.schemas.regions import ALL
from weekcast.schemas.series import Series
from weekcast.schemas.settings import Target
from weekcast.schemas.sources import OFFICIAL
from weekcast.schemas.strata import shown_signal, with_stratum
from weekcast.schemas.weeks import Calendar
from weekcast.schemas.wording import amount, counted, series_name
from weekcast.studies.scoreboard import SHOWN_HEADER, Scoreboard
from weekcast.web.charts import chart
from weekcast.web.charts.estimates import estimate_layers
from weekcast.web.charts.layers import BLACK, SOLID, VERMILION, Layer, Line, Points
from weekcast.web.studies.scores import horizon_charts

T = TypeVar("T")
Rows = Sequence[Sequence[Any]]

_MOST_CHARTS, _MOST_LINES, _SHOWN_WEEKS = 6, 6, 78
_PARAGRAPH = Markup("<p>{}</p>")
_BOX = Markup(
    "<style>.weekcast {{ max-width: 56rem; overflow-x: auto; padding: 0.5rem 1rem; color: #1b1f24; background: #fff;"
    " font: 14px/1.4 system-ui, sans-serif; }}"
    " .weekcast figure {{ display: block; margin: 0.5rem 0; }} .weekcast figcaption {{ font-weight: 600; }}"
    " .weekcast td, .weekcast th {{ padding: 0.2rem 0.5rem; color: inherit; background: #fff; text-align: right; }}"
    " .weekcast .plot {{ width: 100%; height: auto; }}"
    " .weekcast .legend {{ display: flex; flex-wrap: wrap; gap: 0 1rem; margin: 0; padding: 0; list-style: none; }}"
    " .weekcast .legend svg {{ display: inline; margin: 0 0.35rem 0 0; }}</style>"
    '<div class="weekcast">{}</div>'
)


def nowcast_charts(board: Board, columns: Sequence[str], rows: Rows, as_of: float | None) -> str:
    """For each series in a table of estimates, those estimates after its track record, against its figures."""
    calendar, moment = board.settings.calendar, inf if as_of is None else as_of
    by_series: dict[Series, list[Estimate]] = defaultdict(list)
    for row in (dict(zip(columns, cells, strict=True)) for cells in rows):
        quantiles = tuple(row[f"q{probability}"] for probability in PROBABILITIES)
        estimate = Estimate(calendar.parse(row["week"]), row["horizon"], row["estimate"], quantiles)
        by_series[Series(row["target"], row["region"], row.get("stratum", ""))].append(estimate)

    def draw(series: Series) -> Markup:
        figures, listed = board.figures.as_issued(series).known(moment), by_series[series]
        closed = max(one.week - one.horizon for one in listed)
        track = (as_estimate(calendar, one) for one in board.nowcasts.track(series))
        estimates = [one for one in track if one.week <= closed]
        estimates += [one for one in listed if one.horizon >= 0 or one.week not in figures]
        drawn = _estimate_chart(calendar, board.settings.target(*series), estimates, figures, closed - _SHOWN_WEEKS)
        if not (record := track_record(board, series, moment)):
            return drawn
        return drawn + _PARAGRAPH.format(
            f"Track record over {counted(record.weeks, 'week')}: a mean error of {amount(record.mean_error)}, against "
            f"{amount(record.persistence_error)} for repeating the newest figure. {record.coverage_90:.0%} of the "
            "figures lay in the 90% interval."
        )

    return _BOX.format(_first_charts(draw, by_series))


def backtest_charts(result: Backtest | JointBacktest) -> str:
    """Each series' nowcasts against its final figures, and what the scores come to."""

    def draw(one: Backtest) -> Markup:
        nowcasts = one.nowcasts[MODEL]
        return _estimate_chart(one.history.calendar, one.history.target, nowcasts, one.figures, nowcasts[0].week)

    charts = _first_charts(draw, [result] if isinstance(result, Backtest) else result.results.values())
    *_, overall = score_tables(result)
    words = Markup().join(map(_PARAGRAPH.format, [heading(result), *findings(result)]))
    return _BOX.format(charts + words + _table(overall.header, overall.rows))


def score_charts(board: Scoreboard) -> str:
    """The ranking, and the best models by horizon."""
    ranking = _table(SHOWN_HEADER, board.shown_rows(board.overall))
    return _BOX.format(Markup().join([_PARAGRAPH.format(board.heading()), ranking, *horizon_charts(board)]))


def _estimate_chart(
    calendar: Calendar, target: Target, estimates: Sequence[Estimate], figures: Mapping[int, float], first: int
) -> Markup:
    layers = estimate_layers(estimates, figures, first, max(one.week - one.horizon for one in estimates))
    return chart(_title(target.series), layers, y_label=target.unit or target.name, x_label="", calendar=calendar)


def outbreak_charts(board: Board) -> str:
    """Each official series that had outbreaks, and each signal that led one, with the weeks in which they began."""
    calendar, starts = board.settings.calendar, defaultdict(list)
    for alert in board.alerts.standing():
        if alert.kind == "outbreak":
            key = alert.evidence["source"], alert.signals[0], alert.region, alert.stratum or ""
            starts[key].append(calendar.parse(alert.week))

    def draw(subject: tuple[str, str, str, str]) -> Markup:
        (source, name, region, stratum), weeks = subject, starts[subject]
        if source == OFFICIAL:
            values: Mapping[int, float | None] = board.figures.as_issued(Series(name, region, stratum)).known()
        else:
            key = with_stratum(name, stratum)
            counts = {week: board.counts.week(source, week).get(region, {}) for week in board.counts.activity[source]}
            values = {week: found.get(key, found.get(key.partition("/")[2])) for week, found in counts.items()}
        layers: list[Layer] = [
            Line("", list(values), list(values.values()), BLACK, SOLID, 1.2),
            Points("Start of an outbreak", weeks, [values.get(week) for week in weeks], VERMILION),
        ]
        return chart(_title(Series(name, region, stratum)), layers, y_label=name, x_label="", calendar=calendar)

    return _BOX.format(_first_charts(draw, starts))


def count_chart(calendar: Calendar, columns: Sequence[str], rows: Rows) -> str:
    """The largest signals of the largest region in a table of counts."""
    records = [row for row in (dict(zip(columns, cells, strict=True)) for cells in rows) if row["signal"] != ALL]
    lines: dict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    sizes: Counter[str] = Counter()
    for row in records:
        sizes[row["region"]] += row["count"]
        name = f"{row['source']}: {shown_signal(with_stratum(row['signal'], row.get('stratum')))}"
        lines[row["region"], name][calendar.parse(row["week"])] = row["count"]
    region = ALL if ALL in sizes else max(sizes, key=sizes.__getitem__, default=ALL)
    largest = sorted((key for key in lines if key[0] == region), key=lambda key: -sum(lines[key].values()))
    layers = [Line(key[1], list(lines[key]), list(lines[key].values())) for key in largest[:_MOST_LINES]]
    title = "The most frequent signals" + ("" if region == ALL else f" in {region}")
    return _BOX.format(chart(title, layers, y_label="Count", x_label="", calendar=calendar))


def _first_charts(draw: Callable[[T], Markup], subjects: Collection[T]) -> Markup:
    charts = Markup().join(map(draw, islice(subjects, _MOST_CHARTS)))
    if len(subjects) > _MOST_CHARTS:
        charts += _PARAGRAPH.format(f"These are the first {_MOST_CHARTS} of {len(subjects):,} series.")
    return charts


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Markup:
    def row(cell: Markup, texts: Sequence[str]) -> Markup:
        return Markup("<tr>{}</tr>").format(Markup().join(map(cell.format, texts)))

    body = Markup().join(row(Markup("<td>{}</td>"), texts) for texts in rows)
    return Markup("<table><thead>{}</thead><tbody>{}</tbody></table>").format(row(Markup("<th>{}</th>"), header), body)


def _title(series: Series) -> str:
    return series_name(series).removesuffix(f" in {ALL}")
