"""`/metrics`, in Prometheus's text format. Every worker reports the whole deployment, and its own state."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import get_args

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from weekcast.engine.board.board import Board
from weekcast.engine.queries.freshness import freshness
from weekcast.schemas.outputs import AlertKind
from weekcast.schemas.series import Series
from weekcast.web.status import Source, records_read, reference_time

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_SERIES = Series._fields
_Samples = Mapping[tuple[str, ...], float | None]


class _Snapshot(Collector):
    def __init__(self, metrics: Iterable[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> Iterable[Metric]:
        return self._metrics


def metrics_text(source: Source, now: float) -> bytes:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Snapshot([*_worker(source), *_input(source.board, now), *_outputs(source.board)]))
    return generate_latest(registry)


def _worker(source: Source) -> Iterator[Metric]:
    status = source.status()
    yield _metric("ready", "1 if this worker holds its state and reads its partitions.", {(): status.ready})
    yield _metric("leader", "1 if this worker runs the models.", {(): status.leads})
    yield _metric("lag_records", "Records that wait to be counted.", _by_name(status.lag), "partition")


def _input(board: Board, now: float) -> Iterator[Metric]:
    closing, feeds = board.closing, freshness(board, reference_time(board, now))
    closed = None if closing.closed is None else board.settings.calendar.end(closing.closed)
    yield _metric("records_total", "Records read.", {(): records_read(board)})
    yield _metric("rejected_total", "Records rejected.", _by_name(board.rejected()), "reason")
    yield _metric("live", "1 once events have been recent, and not history alone.", {(): closing.live})
    yield _metric("event_time_seconds", "The time that events have reached.", {(): closing.clock})
    yield _metric("closed_week_end_seconds", "The end of the newest closed week.", {(): closed})
    newest = _by_name({feed.source: feed.newest for feed in feeds})
    yield _metric("source_newest_event_seconds", "When a source's newest event starts.", newest, "source")
    arrived = _by_name(board.arrivals.by_source)
    yield _metric("source_arrival_seconds", "When a source last brought data.", arrived, "source")
    current = _by_name({feed.source: feed.state == "current" for feed in feeds})
    yield _metric("source_current", "0 if a source is late or has collapsed.", current, "source")
    issued: _Samples = {series: board.figures.reach(series).issued for series in board.figures.series()}
    yield _metric("official_issued_seconds", "When the newest official figure was issued.", issued, *_SERIES)


def _outputs(board: Board) -> Iterator[Metric]:
    newest = {one.series: one for one in board.nowcasts.current() if one.horizon == 0}
    problems = board.nowcasts.problems()
    estimates: _Samples = {series: one.estimate for series, one in newest.items()}
    yield _metric("nowcast", "The estimate of the newest closed week.", estimates, *_SERIES)
    for name, probability in (("low", "0.05"), ("high", "0.95")):
        bounds: _Samples = {series: one.quantiles[probability] for series, one in newest.items()}
        yield _metric(f"nowcast_{name}", f"The {name} end of its 90% interval.", bounds, *_SERIES)
    failing: _Samples = {series: series in problems for series in board.figures.series()}
    yield _metric("model_failing", "1 if the model gives no estimate.", failing, *_SERIES)
    raised = Counter(alert.kind for alert in board.alerts.all() if not alert.supersedes)
    yield _metric("alerts_total", "Alerts raised.", {(kind,): raised[kind] for kind in get_args(AlertKind)}, "kind")


def _by_name(values: Mapping[str, float]) -> _Samples:
    return {(name,): value for name, value in values.items()}


def _metric(name: str, description: str, samples: _Samples, *labels: str) -> Metric:
    """A counter if its name says so. What is not known has no sample."""
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    metric = kind(f"weekcast_{name}", description, labels=labels)
    for values, sample in samples.items():
        if sample is not None:
            metric.add_metric(values.parts if isinstance(values, Series) else values, float(sample))
    return metric
