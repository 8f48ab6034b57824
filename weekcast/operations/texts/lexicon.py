"""Look medical terms up, and add to a user's own: the work of `weekcast lexicon`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from weekcast.connectors.formats.lexicons import load_tagger, read_terms, save_terms
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.wording import counted
from weekcast.text.medical.lexicon import Lexicon, term_keys
from weekcast.text.medical.search import concept_named, in_force, search_terms
from weekcast.text.medical.terms import Term
from weekcast.text.reading import MentionType


def concept_sizes(settings: Settings, kind: str | None = None) -> list[tuple[str, str, int]]:
    """Each concept with its type and its number of terms, by name."""
    terms = _terms_in_force(settings.text.lexicons)
    sizes = Counter((term.concept, term.type) for term in terms if term.concept and kind in (None, term.type))
    return sorted((*key, size) for key, size in sizes.items())


def concept_terms(settings: Settings, text: str) -> list[Term]:
    """The terms of the concept that has this name, or this term."""
    terms = _terms_in_force(settings.text.lexicons)
    if not (name := concept_named(terms, text)):
        raise WeekcastError(f"no concept or term is `{text}`; try `weekcast lexicon search`")
    return [term for term in terms if term.concept == name]


def terms_holding(settings: Settings, text: str) -> list[Term]:
    """Whatever their case and accents, the closest first."""
    return search_terms(_terms_in_force(settings.text.lexicons), text)


def default_file(settings: Settings) -> Path:
    """Where new terms go unless the user names a file."""
    return settings.text.lexicons[-1] if settings.text.lexicons else Path("lexicon.csv")


def add_terms(
    settings: Settings,
    path: Path,
    texts: Sequence[str],
    concept: str = "",
    kind: str | None = None,
    language: str = "",
    match: str = "always",
    feedback: Feedback = SILENT,
) -> list[Term]:
    """Write the terms into the lexicon file at `path`. Without a `concept`, each is its own."""
    own = read_terms(_files_so_far(settings, path))
    if concept and not kind:
        concept = concept_named(Lexicon(own.terms).terms, concept) or concept
    keyed = dict(zip(term_keys(texts).tolist(), texts, strict=True))
    added = [own.add(key, text, concept, kind or "", language, match) for key, text in keyed.items()]
    _save(settings, path, added, feedback)
    return added


def import_terms(
    settings: Settings,
    path: Path,
    vocabularies: Sequence[Path],
    kind: MentionType | None = None,
    seen: Path | None = None,
    feedback: Feedback = SILENT,
) -> list[Term]:
    """Write the vocabularies' new terms into the lexicon file at `path`, or only those in the table `seen`."""
    from weekcast.connectors.formats.vocabularies import read_entries, read_seen_terms
    from weekcast.text.medical.synonyms import group_terms

    wanted = read_seen_terms(seen) if seen else None
    with feedback.progress("Importing") as advance:
        entries = read_entries(list(vocabularies), kind, advance)
        terms, known, left_out = group_terms(entries, _terms_in_force(_files_so_far(settings, path)), wanted)
    feedback.say(f"Terms known already: {known:,}. Left out as everyday words or formulae: {left_out:,}.")
    _save(settings, path, terms, feedback)
    return terms


def _terms_in_force(paths: Sequence[Path]) -> list[Term]:
    return in_force(load_tagger(paths).lexicon.terms)


def _files_so_far(settings: Settings, path: Path) -> list[Path]:
    return [file for file in dict.fromkeys([*settings.text.lexicons, path]) if file.exists()]


def _save(settings: Settings, path: Path, terms: Sequence[Term], feedback: Feedback) -> None:
    if not terms:
        feedback.say("There is nothing to add.")
        return
    save_terms(path, terms)
    feedback.say(f"Added {counted(len(terms), 'term')} to {path}.")
    if path.resolve() not in (file.resolve() for file in settings.text.lexicons):
        feedback.say(f'To use the file, name it in the settings: [text] lexicons = ["{path.as_posix()}"]')
