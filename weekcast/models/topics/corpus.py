"""Documents in several languages, and the arrays of word numbers that the sampler reads."""

from collections.abc import Mapping, Sequence, Set
from itertools import chain

import numpy as np
from msgspec import Struct

from weekcast.schemas.errors import WeekcastError

MIN_AUTHORS = 5
"""A word is kept only if this many authors used it, in as many different texts. Rarer ones could name a person.
Likewise, a place is shown only with this many authors."""
MOST_VOCABULARY = 100_000
"""Per language. The words with the most authors are kept."""
_MOST_DOCUMENT_SHARE = 0.5


class Document(Struct, gc=False):
    """One text, as words, in one language or aligned in several. Its versions share their topic proportions."""

    versions: dict[str, list[str]]
    author: str | None = None
    original: str | None = None
    """The language of a post as it was written. Without it, no version is more of an original than another."""


class Corpus(Struct):
    """Words are numbered through all vocabularies in turn, and a document's versions stand together in `words`."""

    vocabularies: dict[str, list[str]]
    words: np.ndarray
    documents: np.ndarray
    """For each entry of `words`, its document. They are numbered without gaps."""
    translated: np.ndarray
    """For each entry of `words`, whether it is in a translation of a post."""
    aligned: np.ndarray
    """For each document, whether it has words in more than one language."""

    def aligned_part(self) -> "Corpus":
        """Only the aligned documents, with the same vocabularies."""
        kept = self.aligned[self.documents]
        documents = (self.aligned.cumsum() - 1)[self.documents[kept]]
        return Corpus(self.vocabularies, self.words[kept], documents, self.translated[kept], self.aligned[self.aligned])

    def ranges(self) -> dict[str, slice]:
        """Each language's word numbers."""
        ends = np.cumsum([len(words) for words in self.vocabularies.values()]).tolist()
        return {name: slice(*pair) for name, *pair in zip(self.vocabularies, [0, *ends], ends, strict=False)}


def build_corpus(
    documents: Sequence[Document], stop_words: Mapping[str, Set[str]], min_authors: int = MIN_AUTHORS
) -> Corpus:
    """Number the words of the languages in `stop_words`, leaving out stop words, rare ones and ubiquitous ones.

    The paper lists by name the words that most posts hold; here any word in over half of a language's texts goes.
    """
    vocabularies: dict[str, list[str]] = {}
    columns = []
    for language, stopped in stop_words.items():
        owners = np.array([n for n, document in enumerate(documents) if language in document.versions], np.int64)
        members = [documents[n] for n in owners]
        vocabulary, words, texts = _number_words(members, language, stopped, min_authors)
        translated = np.array([document.original not in (None, language) for document in members], bool)
        columns.append((words + sum(map(len, vocabularies.values())), owners[texts], translated[texts]))
        vocabularies[language] = vocabulary
    versions = np.bincount(np.concatenate([np.unique(owners) for _, owners, _ in columns]))
    words, owners, translated = map(np.concatenate, zip(*columns, strict=True))
    order = np.argsort(owners, kind="stable")
    numbers = np.cumsum(versions > 0) - 1
    return Corpus(vocabularies, words[order], numbers[owners[order]], translated[order], versions[versions > 0] > 1)


def _number_words(
    documents: Sequence[Document], language: str, stopped: Set[str], min_authors: int
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """One language's vocabulary, and for each use of a word in it, its number and its index in `documents`."""
    texts = [tuple(document.versions[language]) for document in documents]
    spellings = sorted(set(chain.from_iterable(texts)))
    number_of = {word: number for number, word in enumerate(spellings)}
    words = np.fromiter(map(number_of.__getitem__, chain.from_iterable(texts)), np.int64)
    text_of = np.repeat(np.arange(len(texts)), [len(text) for text in texts])

    def spread(keys: Sequence[object]) -> np.ndarray:
        """For each word, how many different keys the texts that hold it have."""
        first = {key: n for n, key in enumerate(keys)}
        pairs = np.sort(words * len(texts) + np.array([first[key] for key in keys], np.int64)[text_of])
        return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] // max(len(texts), 1), minlength=len(spellings))

    in_texts = spread(texts)
    authors = np.minimum(in_texts, spread([d.author or text for d, text in zip(documents, texts, strict=True)]))
    usable = (authors >= min_authors) & (in_texts <= _MOST_DOCUMENT_SHARE * len(set(texts)))
    usable[[number_of[word] for word in stopped if word in number_of]] = False
    usable[np.argsort(-authors * usable, kind="stable")[MOST_VOCABULARY:]] = False
    if not usable.any():
        raise WeekcastError(
            f"too little text in language `{language}`: its {len(texts):,} texts have no word, stop words aside, "
            f"that at least {min_authors} authors use; add more or choose another --language"
        )
    kept = usable[words]
    return [spellings[n] for n in np.flatnonzero(usable)], (np.cumsum(usable) - 1)[words[kept]], text_of[kept]
