"""When each source last brought data. Event time cannot tell: a file of old weeks is new data, and a tick is none."""

from collections.abc import Iterable

from weekcast.engine.state import Chunks, Shelf


class Arrivals:
    def __init__(self) -> None:
        self.by_source: Shelf[str, float] = Shelf("arrivals", str, float)
        """When the newest record that changed a source's counts or figures had arrived, in Unix seconds."""

    def note(self, sources: Iterable[str], arrived: float) -> None:
        for source in sources:
            if arrived > self.by_source.get(source, 0.0):
                self.by_source.put(source, arrived)

    def changes(self) -> dict[str, bytes | None]:
        return self.by_source.changes()

    def load(self, chunks: Chunks) -> None:
        self.by_source.load(chunks)
