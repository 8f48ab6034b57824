"""The whole engine in memory, wired as a driver must wire it."""

from functools import cache

from weekcast.connectors.engines import load_board, load_text_tools
from weekcast.engine.counting.counter import Counter
from weekcast.engine.counting.intake import Batch
from weekcast.engine.messages import Partial
from weekcast.schemas.codec import encode
from weekcast.schemas.outputs import Alert, Nowcast
from weekcast.schemas.settings import Settings

NOW = 1_780_000_000.0  # 2026-05-28


class Pipeline:
    """Records go to the partitions in turn, whatever their key, so forwarding is at work too."""

    def __init__(self, settings=None, partitions=1):
        self.settings, self.partitions, self.now = settings or Settings(), partitions, NOW
        self.outputs, self.rejected = [], []
        self.logs = [[] for _ in range(partitions)]
        self.stores = {name: {} for name in ("board", *range(partitions))}
        self._tools = cache(lambda: load_text_tools(self.settings))
        self.restart()

    def restart(self):
        """Lose all that was not stored."""
        self.counters = [
            Counter(self.settings, b"secret", self._tools, p, self.partitions, self.stores[p])
            for p in range(self.partitions)
        ]
        self.board = load_board(self.settings, self.partitions)
        self.board.load(self.stores["board"])

    def append(self, events):
        """Put events (dicts, structs or bytes) on the topic, arriving at `now`."""
        for i, event in enumerate(events):
            record = event if isinstance(event, bytes) else encode(event)
            self.logs[i % self.partitions].append((record, self.now + i * 1e-6))

    def send(self, events, batch=5000, revise=True):
        """Append events, count everything, and return the new outputs. The ends of alerts are left to `ends`."""
        self.append(events)
        while any(counter.next_offset < len(log) for counter, log in zip(self.counters, self.logs, strict=True)):
            for partition in range(self.partitions):
                self.read(partition, batch)
        self.now += 60
        for partition in range(self.partitions):
            self.send_partial(partition, self.now)
            self.store(partition, self.counters[partition].changes())
        outputs = self.board.update(revise)
        self.store("board", self.board.changes())
        self.outputs += outputs
        return [output for output in outputs if not _is_end(output)]

    def read(self, partition, batch):
        start = self.counters[partition].next_offset
        records, arrivals = ([row[i] for row in self.logs[partition][start : start + batch]] for i in (0, 1))
        fed = self.counters[partition].feed(Batch(records, range(start, start + len(records)), arrivals, "events"))
        self.rejected += fed.rejected
        for home, record in fed.forwards:
            self.logs[home].append((record, self.now))

    def send_partial(self, partition, caught_up_at=None):
        self.board.apply(Partial.decode(self.counters[partition].partial(caught_up_at).encode()))

    def store(self, name, changes):
        self.stores[name] = {key: chunk for key, chunk in (self.stores[name] | changes).items() if chunk is not None}

    def counts(self):
        return {row[:4]: row[4] for row in self.board.counts.rows()}

    @property
    def nowcasts(self):
        return [output for output in self.outputs if isinstance(output, Nowcast)]

    @property
    def alerts(self):
        return [output for output in self.outputs if isinstance(output, Alert) and not _is_end(output)]

    @property
    def ends(self):
        return list(filter(_is_end, self.outputs))


def _is_end(output):
    return isinstance(output, Alert) and output.state == "ended"
