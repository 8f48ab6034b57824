"""What headings and labels mean. The words themselves are in `vocabulary.toml`."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from unicodedata import normalize

from weekcast.connectors.tables.cells import heading_key
from weekcast.schemas.strata import normal_stratum

_WORD = re.compile(r"[^\W_]+")
_LETTERS = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_JOINED_FILLER = re.compile(r"(name|code|id)$")
_AGES = re.compile(r"[<>≤≥=\[ ]*\d{1,3}(\W+\d{1,3})?\W*")


@cache
def entries(section: str, name: str) -> dict[str, int]:
    """One list of the file, as the key of each entry and its place in the list."""
    return {heading_key(entry): at for at, entry in enumerate(_file()[section][name].split(","))}


def known_headings() -> list[str]:
    return list(_kinds())


@lru_cache(maxsize=4096)
def heading_kind(heading: str) -> str | None:
    """The list under `[headings]` that has it, perhaps once words such as `name` and `code` are taken off.

    >>> [heading_kind(heading) for heading in ("Classe d'âge", "countryname", "UF de notificação", "region type")]
    ['stratum', 'country', 'region', None]
    """
    key, fillers = heading_key(heading), entries("words", "fillers")
    if key in _kinds():
        return _kinds()[key]
    bare = "".join(word for word in words(heading) if word not in fillers)
    kind = _kinds().get(bare) or _kinds().get(_JOINED_FILLER.sub("", key))
    return None if kind in ("name", "value", "count", "source", "target") else kind


def preference(heading: str) -> int:
    """Lower for a heading that comes earlier in its list."""
    kind = heading_kind(heading)
    return entries("headings", kind).get(heading_key(heading), 1_000) if kind else 2_000


def words(heading: str) -> list[str]:
    """
    >>> words("data_iniSE"), words("1er jour de la semaine")[0]
    (['data', 'ini', 'se'], '1er')
    """
    return [heading_key(word) for word in _WORD.findall(_CAMEL_HUMP.sub(" ", normalize("NFC", heading)))]


def without_words(text: str, name: str) -> str | None:
    """The text with a space for each word, or None if it has a word that is not in that list under `[words]`."""
    known = entries("words", name)
    return _LETTERS.sub(" ", text).strip() if all(heading_key(w) in known for w in _LETTERS.findall(text)) else None


def stage(heading: str, name: str) -> int | None:
    """The place in that list under `[stems]` of the first stem that the heading holds."""
    key = heading_key(heading)
    return next((at for stem, at in entries("stems", name).items() if stem in key), None)


def is_label(text: str, *names: str) -> bool:
    """Whether one of these lists under `[labels]` has it."""
    key = heading_key(text)
    return any(key in entries("labels", name) for name in names)


def is_total(text: str) -> bool:
    """Whether it stands for all ages, all places or all weeks together.

    >>> [is_total(text) for text in ("Tous âges", "00+", "all regions", "0-4", "")]
    [True, True, True, False, False]
    """
    return bool(text) and (normal_stratum(text) is None or is_label(text, "total"))


def is_age_group(text: str) -> bool:
    """
    >>> [is_age_group(text) for text in ("0-4", "65 ans ou plus", "<1", "12", "2024-01", "Region 1")]
    [True, True, True, False, False, False]
    """
    bare = without_words(text.replace("_", " "), "age")
    return bool(bare and _AGES.fullmatch(bare) and not re.fullmatch(r"[\d.,]+", text))


@cache
def _kinds() -> dict[str, str]:
    return {key: kind for kind in _file()["headings"] for key in entries("headings", kind)}


@cache
def _file() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
