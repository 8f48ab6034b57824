"""Lists of names, such as Wikipedia pages or signals."""

import re
from pathlib import Path
from unicodedata import normalize

from weekcast.connectors.files import display_name, read_text
from weekcast.connectors.tables.layout import check_lines, parse_table
from weekcast.schemas.errors import WeekcastError

_HEADINGS = ("page", "name", "signal", "keyword", "title", "article")
_OTHER_HEADINGS = ("", "score", "rank", "weight", "views", "notes")


def read_names(path: Path) -> list[str]:
    """The distinct names in order, from a file with one on each line or from a table such as `page,score`."""
    text, source = normalize("NFC", read_text(path)).replace("\xa0", " "), display_name(path)
    check_lines(text, source)
    if any(map(_is_header, text[:10_000].splitlines())):
        table = parse_table(text, source, _HEADINGS)
        names = table.texts(table.require(*_HEADINGS))
        names = names[:-1] if names and names[-1].lower() == "total" else names
    else:
        names = [unquoted(line.strip()) for line in text.splitlines() if not line.startswith("# ")]
        names = [name for name in names if name.strip(",;")]
        names = names[1:] if names and names[0].lower() in _HEADINGS else names
    if not any(names):
        raise WeekcastError(f"{source}: the list is empty")
    # Some published lists have their brackets escaped for a shell.
    return list(dict.fromkeys(re.sub(r"\\([()'])", r"\1", name) for name in names if name))


def _is_header(line: str) -> bool:
    cells = [cell.strip('" ').lower() for cell in re.split(r"[,;|\t]", line)]
    return not set(cells).isdisjoint(_HEADINGS) and not set(cells).isdisjoint(_OTHER_HEADINGS)


def unquoted(name: str) -> str:
    """Without the quotes that a spreadsheet puts around a name that holds a separator or a quote."""
    is_quoted = re.fullmatch(r'"(?:[^"]|"")*"', name) and re.search('[,;"]', name[1:-1])
    return name[1:-1].replace('""', '"') if is_quoted else name
