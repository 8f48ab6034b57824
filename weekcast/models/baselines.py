"""The model that any other has to beat."""

from collections.abc import Sequence

from weekcast.models.learner import Past, Point


class Persistence:
    """Repeats the newest official figure."""

    def learn(self, past: Past, weeks: Sequence[int]) -> None:
        """There is nothing to learn."""

    def estimate(self, past: Past) -> Point | None:
        return Point(past.figures[max(past.figures)]) if past.figures else None

    def details(self) -> str:
        return ""
