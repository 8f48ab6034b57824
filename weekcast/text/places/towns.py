"""Place coordinates by the nearest town."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

TOWNS_FILE = Path(__file__).with_name("towns.npz")
STEPS_PER_DEGREE = 1_000

_MAX_DISTANCE = 250 / 6_371
"""In Earth radii. A point over 250 km from any town is at sea, or wrong."""
_NEIGHBOURS = 6


class Towns:
    def __init__(self) -> None:
        from scipy.spatial import KDTree

        with np.load(TOWNS_FILE, allow_pickle=False) as stored:
            self._tree = KDTree(_on_sphere(stored["coordinates"] / STEPS_PER_DEGREE), balanced_tree=False)
            # The tree answers with the index past its last town when none is near.
            self._regions = np.append(stored["regions"].astype(object)[stored["region_indices"]], np.array([None]))

    def regions_at(self, coordinates: Sequence[tuple[float, float]], hints: Sequence[str | None]) -> list[str | None]:
        """The region of each longitude and latitude.

        Near a border the nearest town may be on the wrong side. So a point's hint, the region that the platform
        named, wins if one of the nearest few towns is in it.
        """
        points = _on_sphere(np.array(coordinates))
        _, nearest = self._tree.query(points, k=_NEIGHBOURS, distance_upper_bound=_MAX_DISTANCE)
        return [
            next((region for region in nearby if region and region.startswith(hint)), nearby[0]) if hint else nearby[0]
            for nearby, hint in zip(self._regions[nearest].tolist(), hints, strict=True)
        ]


def _on_sphere(degrees: np.ndarray) -> np.ndarray:
    longitude, latitude = np.radians(degrees).T
    return np.column_stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    )


@cache
def packaged_towns() -> Towns:
    return Towns()
