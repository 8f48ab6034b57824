"""Write weekcast/web/maps/sheets.msgpack.gz from Natural Earth's boundaries, which are in the public domain.

    micromamba create -p ne --no-deps -c conda-forge cartopy_offlinedata
    pip install "shapely>=2.1" pyshp
    python -m training.map_shapes ne/share/cartopy/shapefiles/natural_earth/cultural

A sheet is one ready-made map: the world, Europe, or one level of one country's subdivisions. Its shapes are projected
with equal areas, simplified so that neighbours keep a common border, and stored as SVG paths of whole numbers.
"""

import gzip
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
import shapefile
import shapely
from shapely import Geometry, affinity

from training.map_codes import Unit, coded_levels
from weekcast.web.maps.sheets import SHEETS_FILE, Shape, Sheet

_EARTH_KM = 6371
_GRID, _WORLD_GRID = 600, 3000
_TOLERANCE = 1.6
_LEAST_AREA = 5
"""In squares of the grid. A smaller island is left out, unless it is its region's largest."""
_FAR_KM = 650
"""A region farther than this from the mainland and its islands, such as Alaska, is drawn in a row below them."""
_INSET = 70
_EUROPE = (-1900, -2050, 3500, 2350)
"""In kilometres from 10° E, 52° N: from Iceland to the Caucasus."""
_ALSO_PARTS = {"PR": "US-PR", "VI": "US-VI"}
"""Natural Earth has these as countries, and ISO 3166 also as parts of one."""
_NEW_CODES = {"MX-DIF": "MX-CMX", "CZ-PR": "CZ-10"}
_CRIMEA = shapely.Point(34.1, 45.0)
"""Natural Earth gives it to Russia, and ISO 3166 to Ukraine."""

Coded = Sequence[tuple[str | None, Geometry]]


def main(folder: Path) -> None:
    world = _countries(folder)
    sheets = {"Europe": _europe(world), "world": _sheet([(c, _equal_earth(s)) for c, s in world], _WORLD_GRID)}
    for country, units in sorted(_units(folder, world).items()):
        for level, codes in enumerate(coded_levels(country, units), 1):
            if len(set(codes) - {None}) > 1:
                coded = _merged(list(zip(codes, (unit.shape for unit in units), strict=True)))
                sheets[f"{country}/{level}"] = _sheet(_with_insets(coded), _GRID)
    SHEETS_FILE.write_bytes(gzip.compress(msgspec.msgpack.encode(sheets), mtime=0))
    shapes = len({code for sheet in sheets.values() for code in sheet.shapes})
    print(f"{len(sheets)} sheets of {shapes:,} regions in {SHEETS_FILE.stat().st_size:,} bytes")


def _countries(folder: Path) -> Coded:
    rows = shapefile.Reader(folder / "ne_50m_admin_0_countries_lakes").iterShapeRecords()
    coded = [(row.record["ISO_A2_EH"].strip("-9") or None, _valid(row.shape)) for row in rows]
    pieces = [(code, piece) for code, shape in coded if code != "AQ" for piece in shapely.get_parts(shape)]
    return _merged([("UA" if piece.contains(_CRIMEA) else code, piece) for code, piece in pieces])


def _units(folder: Path, world: Coded) -> dict[str, list[Unit]]:
    units = defaultdict(list)
    for row in shapefile.Reader(folder / "ne_10m_admin_1_states_provinces_lakes").iterShapeRecords():
        fields = row.record
        names = [fields["name"], fields["name_en"], *fields["name_alt"].split("|")]
        wholes = [fields["region"], fields["region_cod"], fields["geonunit"]]
        code = _NEW_CODES.get(fields["iso_3166_2"], fields["iso_3166_2"])
        units["UA" if code.startswith("UA-") else fields["iso_a2"]].append(Unit(_valid(row.shape), code, names, wholes))
    for code, shape in world:
        if part := _ALSO_PARTS.get(code or ""):
            units[part[:2]].append(Unit(shape, part, [], [""]))
    return units


def _valid(shape: shapefile.Shape) -> Geometry:
    return shapely.make_valid(shapely.geometry.shape(shape), method="structure", keep_collapsed=False)


def _merged(coded: Coded) -> Coded:
    by_code = defaultdict(list)
    for code, shape in coded:
        by_code[code].append(shape)
    return [(code, shapely.union_all(shapes)) for code, shapes in by_code.items()]


def _europe(world: Coded) -> Sheet:
    project = _azimuthal(10, 52)
    near = [(code, shape & shapely.box(-50, 20, 90, 85)) for code, shape in world]
    clipped = [(code, shapely.make_valid(project(shape)) & shapely.box(*_EUROPE)) for code, shape in near]
    return _sheet([(code, shape) for code, shape in clipped if shape.area], 900)


def _azimuthal(longitude: float, latitude: float) -> Callable[[Geometry], Geometry]:
    """Lambert's azimuthal equal-area projection around a point, in kilometres."""
    sine, cosine = np.sin(np.radians(latitude)), np.cos(np.radians(latitude))

    def project(points: np.ndarray) -> np.ndarray:
        east, north = np.radians(points - (longitude, 0)).T
        scale = _EARTH_KM * np.sqrt(2 / (1 + sine * np.sin(north) + cosine * np.cos(north) * np.cos(east)))
        up = cosine * np.sin(north) - sine * np.cos(north) * np.cos(east)
        return np.column_stack([scale * np.cos(north) * np.sin(east), scale * up])

    return lambda shape: shapely.transform(shape, project)


def _equal_earth(shape: Geometry) -> Geometry:
    """Šavrič, Patterson and Jenny's projection of 2018."""
    height = np.polynomial.Polynomial([0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796])

    def project(points: np.ndarray) -> np.ndarray:
        east, north = np.radians(points).T
        angle = np.arcsin(np.sqrt(3) / 2 * np.sin(north))
        return np.column_stack([2 / np.sqrt(3) * east * np.cos(angle) / height.deriv()(angle), height(angle)])

    return shapely.transform(shape, project)


def _with_insets(coded: Coded) -> Coded:
    """Project a country's regions, and move those that lie far away to a row below the others."""
    groups = list(_groups(coded))
    # The mainland is the group with the most regions: French Guiana is large, but it is only one.
    mainland = max(groups, key=lambda group: (len(group), sum(shape.area for _, shape in group)))
    left, bottom, right, top = shapely.total_bounds([shape for _, shape in mainland])
    size = max(right - left, top - bottom) * _INSET / _GRID
    placed, x, y = list(mainland), left, bottom - size / 6
    for group in groups:
        group = [(code, shape) for code, shape in group if code and code not in dict(placed)]
        if group:
            west, south, east, north = shapely.total_bounds([shape for _, shape in group])
            scale = min(size / (north - south), 1.5 * size / (east - west))
            if x + scale * (east - west) > max(right, left + 4 * size):
                x, y = left, y - 1.25 * size
            move = [scale, 0, 0, scale, x - scale * west, y - scale * north]
            placed += [(code, affinity.affine_transform(shape, move)) for code, shape in group]
            x += scale * (east - west) + size / 2
    return placed


def _groups(coded: Coded) -> Iterator[Coded]:
    """The polygons in groups that lie close together, the largest first, each projected around its own middle."""
    left = [(code, polygon) for code, shape in coded for polygon in shapely.get_parts(shape)]
    left.sort(key=lambda one: -one[1].area)
    largest = dict(reversed(left))
    left = [(code, polygon) for code, polygon in left if polygon.area > largest[code].area / 500]
    while left:
        project = _azimuthal(*left[0][1].centroid.coords[0])
        hulls = [project(polygon.convex_hull) for _, polygon in left]
        tree, inside, edge = shapely.STRtree(hulls), {0}, {0}
        while edge:
            edge = set(tree.query([hulls[at] for at in edge], "dwithin", _FAR_KM)[1].tolist()) - inside
            inside |= edge
        group = [left[at] for at in sorted(inside)]
        middle = shapely.GeometryCollection([polygon for _, polygon in group]).centroid
        project = _azimuthal(*middle.coords[0])
        yield _merged([(code, shapely.make_valid(project(polygon))) for code, polygon in group])
        left = [one for at, one in enumerate(left) if at not in inside]


def _sheet(coded: Coded, grid: int) -> Sheet:
    codes, shapes = zip(*_merged([(code, shape.buffer(0)) for code, shape in coded]), strict=True)
    left, bottom, right, top = shapely.total_bounds(shapes)
    scale = grid / max(right - left, top - bottom)
    on_grid = [affinity.affine_transform(shape, [scale, 0, 0, -scale, -scale * left, scale * top]) for shape in shapes]
    drawn = dict(zip(codes, map(_shape, shapely.coverage_simplify(on_grid, _TOLERANCE)), strict=True))
    rest = drawn.pop(None, None)
    return Sheet(round(scale * (right - left)), round(scale * (top - bottom)), drawn, rest.path if rest else "")


def _shape(geometry: Geometry) -> Shape:
    largest, *others = sorted(shapely.get_parts(geometry), key=lambda polygon: -polygon.area)
    path = ""
    for ring in shapely.get_rings([largest, *(polygon for polygon in others if polygon.area >= _LEAST_AREA)]):
        points = np.rint(ring.coords).astype(int)
        steps = [f"{x} {y}" for x, y in np.diff(points[:-1], axis=0) if x or y]
        if len(steps) > 1:
            path += f"M{points[0][0]} {points[0][1]}l{' '.join(steps)}z".replace(" -", "-")
    left, top, right, bottom = map(round, largest.bounds)
    return Shape(path, left, top, right, bottom)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
