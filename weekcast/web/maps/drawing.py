"""Draw regions in their colours. The stylesheet gives each shade its colour, in a light and a dark theme."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup, escape

from weekcast.web.maps.sheets import Shape, Sheet, all_sheets, sheets_for

_MOST_SHEETS, _MOST_NAMED_TILES, _MOST_TILES = 6, 12, 1_000
_DOT_SHARE = 1 / 90
"""A region smaller than this share of the map's width is marked with a dot, so that it can be seen and clicked."""
_MARGIN_SHARE, _LEAST_SHARE = 0.05, 0.12


class Area(NamedTuple):
    """A region on a map."""

    name: str
    shade: str
    """A class of the stylesheet."""
    note: str
    """What pointing at it shows."""
    link: str | None = None


def draw_map(label: str, areas: Mapping[str, Area]) -> Markup:
    """Maps of the regions that have shapes, and tiles in the order of `areas` for the others.

    Its links are skipped by the keyboard, since a table beside the map always has the same ones.
    """
    chosen = sheets_for(areas, _MOST_SHEETS)
    drawn = [_sheet(label, name, {code: areas[code] for code in sorted(codes)}) for name, codes in chosen.items()]
    shown = set[str]().union(*chosen.values())
    tiles = _tiles([area for region, area in areas.items() if region not in shown][:_MOST_TILES])
    return Markup(f'<div class="map{" several" if len(drawn) > 1 else ""}">{"".join(drawn)}</div>{tiles}')


def _sheet(label: str, name: str, areas: Mapping[str, Area]) -> str:
    sheet = all_sheets()[name]
    of_countries = "/" not in name
    left, top, width, height = _crop(sheet, map(sheet.shapes.__getitem__, areas)) if of_countries else _whole(sheet)
    land = sheet.rest + "".join(shape.path for code, shape in sheet.shapes.items() if code not in areas)
    paths, dots, radius = [], [], _DOT_SHARE * max(width, height)
    for code, area in areas.items():
        shape, title = sheet.shapes[code], f"<title>{escape(area.name)}: {escape(area.note)}</title>"
        paths.append(_linked(area, f'<path class="{area.shade}" d="{shape.path}">{title}</path>'))
        if max(shape.right - shape.left, shape.bottom - shape.top) < radius:
            place = (
                f'cx="{(shape.left + shape.right) / 2}" cy="{(shape.top + shape.bottom) / 2}" r="{0.7 * radius:.1f}"'
            )
            dots.append(_linked(area, f'<circle class="{area.shade}" {place}>{title}</circle>'))
    return (
        f'<svg viewBox="{left} {top} {width} {height}" role="img" aria-label="{escape(label)}">'
        f'<path class="land" d="{land}"/>{"".join(paths + dots)}</svg>'
    )


def _whole(sheet: Sheet) -> tuple[int, int, int, int]:
    return -8, -8, sheet.width + 16, sheet.height + 16


def _crop(sheet: Sheet, shapes: Iterable[Shape]) -> tuple[int, int, int, int]:
    """The part of the sheet around these countries."""
    lefts, tops, rights, bottoms = zip(*((one.left, one.top, one.right, one.bottom) for one in shapes), strict=True)
    size = max(max(rights) - min(lefts), max(bottoms) - min(tops))
    margin = round(max(_MARGIN_SHARE * size, (_LEAST_SHARE * sheet.width - size) / 2))
    left, top = max(min(lefts) - margin, 0), max(min(tops) - margin, 0)
    return left, top, min(max(rights) + margin, sheet.width) - left, min(max(bottoms) + margin, sheet.height) - top


def _tiles(areas: Sequence[Area]) -> str:
    """A few tiles have room for their names. Many show their first letters, and their names when pointed at."""
    if not areas:
        return ""
    is_small = len(areas) > _MOST_NAMED_TILES
    tiles = (
        f'<li class="{area.shade}" title="{escape(area.name)}: {escape(area.note)}">'
        f"{_linked(area, escape(_initials(area.name) if is_small else area.name))}</li>"
        for area in areas
    )
    return f'<ul class="tiles{" small" if is_small else ""}">{"".join(tiles)}</ul>'


def _initials(name: str) -> str:
    """The start of the last word, since districts often begin alike.

    >>> _initials("LK Ahrweiler"), _initials("Region 10")
    ('Ahr', '10')
    """
    return (name.split() or [name])[-1][:3]


def _linked(area: Area, content: str) -> str:
    return f'<a href="{escape(area.link)}" tabindex="-1">{content}</a>' if area.link else content
