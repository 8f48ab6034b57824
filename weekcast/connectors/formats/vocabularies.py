"""Read published vocabularies: OBO ontologies, the DrugBank vocabulary and the UMLS Metathesaurus."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from weekcast.connectors.files import display_name, open_bytes, read_text
from weekcast.connectors.tables import parse_table, read_table
from weekcast.schemas import limits
from weekcast.schemas.errors import WeekcastError
from weekcast.text.medical.lexicon import TYPES
from weekcast.text.medical.synonyms import Seen, Synonyms
from weekcast.text.reading import MentionType

_ONTOLOGY_TYPES: dict[str, MentionType] = {
    "SYMP": "symptom",
    "HP": "symptom",
    "DOID": "disease",
    "MONDO": "disease",
    "CHEBI": "drug",
    "DRON": "drug",
}
_STANZA = re.compile(r"^[ \t]*\[(\w+)\][ \t\r]*$", re.MULTILINE)
_UNQUOTED = re.compile(r"(?:\\.|[^\\!{])*")
_SYNONYM = re.compile(r'"((?:\\.|[^\\"])*)"\s*(\w*)')

_SEMANTIC_TYPES: dict[str, MentionType] = {
    "T184": "symptom",  # Sign or Symptom
    "T019": "disease",  # Congenital Abnormality
    "T037": "disease",  # Injury or Poisoning
    "T046": "disease",  # Pathologic Function
    "T047": "disease",  # Disease or Syndrome
    "T048": "disease",  # Mental or Behavioral Dysfunction
    "T191": "disease",  # Neoplastic Process
    "T121": "drug",  # Pharmacologic Substance
    "T195": "drug",  # Antibiotic
}
_UMLS_LANGUAGES = {"ENG": "en", "SPA": "es", "POR": "pt", "FRE": "fr", "GER": "de", "ITA": "it", "DUT": "nl"}
_UMLS_QUALIFIER = re.compile(r"^\[[A-Z]\] ?|(,? (NOS|SAI)| \([^()]*\)| \[[^][]*\])$")
_MRCONSO_FIELDS, _MRSTY_FIELDS = 18, 6
_PROGRESS_LINES = 100_000


def read_vocabulary(path: Path, kind: MentionType | None = None) -> list[Synonyms]:
    """An OBO file or the DrugBank vocabulary. `kind` is the type of all of an ontology's entries."""
    text, source = read_text(path), display_name(path)
    if _STANZA.search(text):
        return list(_obo(text, source, kind))
    if "drugbank" not in text[:10_000].lower():
        raise WeekcastError(f"{source}: not an OBO file, the DrugBank vocabulary or the UMLS's MRCONSO.RRF")
    table = parse_table(text, source, ("DrugBank ID", "Common name", "Synonyms"))
    names, synonyms = table.texts(table.require("Common name", "Name")), table.texts(table.require("Synonyms"))
    return [
        Synonyms(name, ("drug",), dict.fromkeys(filter(None, map(str.strip, [name, *others.split("|")])), ""))
        for name, others in zip(names, synonyms, strict=True)
        if name
    ]


def _obo(text: str, source: str, kind: MentionType | None) -> Iterator[Synonyms]:
    """Current terms with their exact synonyms. Broad, narrow and related ones name other things."""
    parts = _STANZA.split(text)
    stanzas = []
    for heading, body in zip(parts[1::2], parts[2::2], strict=True):
        tags = defaultdict(list)
        for line in body.splitlines():
            tag, _, value = line.partition(":")
            tags[tag.strip()].append(value.strip())
        if heading == "Term" and tags["name"] and "true" not in map(_plain, tags["is_obsolete"]):
            stanzas.append((kind or _ONTOLOGY_TYPES.get("".join(tags["id"]).partition(":")[0].upper()), tags))
    if stanzas and not any(its_type for its_type, _ in stanzas):
        raise WeekcastError(f"{source}: cannot tell what this ontology describes; give --type {'|'.join(TYPES)}")
    for its_type, tags in stanzas:
        synonyms = [found[1] for found in map(_SYNONYM.match, tags["synonym"]) if found and found[2] == "EXACT"]
        synonyms += [found[1] for found in map(_SYNONYM.match, tags["exact_synonym"]) if found]
        name = _plain(tags["name"][0])
        if its_type:
            yield Synonyms(name, (its_type,), dict.fromkeys([name, *map(_plain, synonyms)], "en"))


def _plain(value: str) -> str:
    """An OBO value without its comment, modifiers and escapes."""
    return re.sub(r"\\(.)", r"\1", _UNQUOTED.findall(value)[0]).strip()


def _umls_fields(path: Path) -> int:
    """How many fields the first line has if it is a row of a UMLS file, else 0."""
    with open_bytes(path) as file:
        line = file.readline(limits.RECORD_BYTES)
    return line.count(b"|") if re.match(rb"(\xef\xbb\xbf)?C\w\d{6}\|", line) else 0


def _read_umls(names: Path, semantic_types: Path, advance: Callable[[float], None]) -> list[Synonyms]:
    """The symptoms, diseases and drugs of MRCONSO.RRF, by MRSTY.RRF. Both are streamed: they run to gigabytes."""
    types: dict[str, tuple[MentionType, ...]] = {}
    for concept, semantic_type, *_ in _rrf_rows(semantic_types, _MRSTY_FIELDS, advance):
        if kind := _SEMANTIC_TYPES.get(semantic_type):
            types[concept] = tuple(known for known in TYPES if known in (kind, *types.get(concept, ())))
    entries: dict[str, Synonyms] = {}
    ranks: dict[str, tuple[bool, ...]] = {}
    for row in _rrf_rows(names, _MRCONSO_FIELDS, advance):
        concept, language = row[0], _UMLS_LANGUAGES.get(row[1])
        if concept not in types or not language or row[16] in ("O", "E", "Y"):  # Obsolete or suppressed
            continue
        text = _UMLS_QUALIFIER.sub("", row[14]).strip()
        entry = entries.setdefault(concept, Synonyms(text, types[concept], {}))
        entry.terms.setdefault(text, language)
        rank = (language == "en", row[2] == "P", row[4] == "PF", row[6] == "Y")  # Preferred term, form and atom
        if rank > ranks.get(concept, ()):
            ranks[concept], entry.name = rank, text
    return list(entries.values())


def _rrf_rows(path: Path, fields: int, advance: Callable[[float], None]) -> Iterator[list[str]]:
    with open_bytes(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.RECORD_BYTES), b""), 1):
            try:
                row = line.decode().lstrip("\N{BYTE ORDER MARK}").split("|")
            except UnicodeDecodeError:
                raise WeekcastError(f"{display_name(path)}, line {number}: not UTF-8 text") from None
            if len(row) == fields + 1:
                yield row
            elif line.strip():
                raise WeekcastError(f"{display_name(path)}, line {number}: {len(row) - 1} fields instead of {fields}")
            if number % _PROGRESS_LINES == 0:
                advance(_PROGRESS_LINES)


def read_entries(paths: list[Path], kind: MentionType | None, advance: Callable[[float], None]) -> list[Synonyms]:
    """The entries of vocabularies in any format. MRSTY.RRF is among the paths, or lies beside MRCONSO.RRF."""
    fields = {path: _umls_fields(path) for path in paths}
    semantic_types = next((path for path in paths if fields[path] == _MRSTY_FIELDS), None)
    if all(count == _MRSTY_FIELDS for count in fields.values()):
        raise WeekcastError(f"{semantic_types}: this holds only semantic types; give MRCONSO.RRF too")
    entries = []
    for path, count in fields.items():
        if not count:
            entries += read_vocabulary(path, kind)
        elif count != _MRSTY_FIELDS:
            beside = semantic_types or next(path.parent.glob("MRSTY.RRF*"), None)
            if not beside:
                raise WeekcastError(f"{path}: the semantic types are needed too; give MRSTY.RRF as another file")
            entries += _read_umls(path, beside, advance)
    entries = [entry for entry in entries if kind in (None, *entry.types)]
    if not entries:
        raise WeekcastError(f"{', '.join(map(str, paths))}: no {kind or 'symptom, disease or drug'} was found")
    return entries


def read_seen_terms(path: Path) -> list[Seen]:
    """A table of terms met in posts: `term`, `type` and, optionally, `count`."""
    table = read_table(path, ("term", "type", "count"))
    texts, kinds = table.texts(table.require("term")), table.texts(table.require("type"))
    column = table.find("count", "frequency")
    counts = np.zeros(len(texts)) if column is None else np.nan_to_num(table.numbers(column))
    seen = []
    for row, (text, kind, count) in enumerate(zip(texts, kinds, counts.tolist(), strict=True)):
        if kind.lower() not in TYPES:
            raise table.error(row, f"the type `{kind}` is not one of {', '.join(TYPES)}")
        seen.append(Seen(text, TYPES[TYPES.index(kind.lower())], "", count))
    return seen
