"""Files with one link on each row."""

from collections.abc import Callable, Iterator
from pathlib import Path

from weekcast.connectors.files import display_name
from weekcast.connectors.tables import read_rows
from weekcast.connectors.tables.cells import heading_key
from weekcast.connectors.wikipedia.titles import normal_title
from weekcast.models.papers.link_graph import LinkGraph
from weekcast.schemas.csv_text import unguarded
from weekcast.schemas.errors import WeekcastError

_HEADINGS = [
    ("page_title_from", "page_title_to"),  # WikiLinkGraphs, which the paper used
    ("source", "target"),
    ("linkSource", "linkTarget"),
    ("from", "to"),
    ("page", "category"),
]


def read_links(path: Path, warn: Callable[[str], None]) -> LinkGraph:
    """The source and target are the first two cells, unless a header names them. Rows that lack one are skipped."""
    broken: list[int] = []
    graph = LinkGraph.of(_links(path, broken), lambda cell: normal_title(unguarded(cell)))
    if not graph.titles:
        raise WeekcastError(f"{display_name(path)}: no links: each row needs a source page and a target page")
    if broken:
        warn(f"{display_name(path)}: skipped {len(broken):,} rows without two pages, the first on line {broken[0]}")
    return graph


def _links(path: Path, broken: list[int]) -> Iterator[tuple[str, str]]:
    rows = read_rows(path, raw=True)
    first = next((cells for _, cells in rows if sum(map(bool, cells)) > 1), None)
    if first is None:
        return
    named = _named_columns(first)
    source, target = named or [position for position, cell in enumerate(first) if cell][:2]
    if not named:
        yield first[source], first[target]
    last = max(source, target)
    for line, cells in rows:
        if len(cells) > last and cells[source] and cells[target]:
            yield cells[source], cells[target]
        else:
            broken.append(line)


def _named_columns(cells: list[str]) -> list[int] | None:
    header = list(map(heading_key, cells))
    for names in _HEADINGS:
        if all(heading_key(name) in header for name in names):
            return [header.index(heading_key(name)) for name in names]
    return None
