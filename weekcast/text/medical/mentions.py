"""From matches to mentions: settle the ambiguous terms, and add what the CRF finds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from weekcast.text.medical.crf import find_stretches
from weekcast.text.medical.cues import find_cues
from weekcast.text.medical.lexicon import TYPES, Lexicon
from weekcast.text.medical.matching import A_DRUG, NOTHING, Spans, match
from weekcast.text.medical.negation import find_negated
from weekcast.text.medical.phrases import language_numbers
from weekcast.text.medical.terms import LANGUAGES
from weekcast.text.medical.weights import Weights
from weekcast.text.medical.words import BREAK, CAPITAL, HASHTAG, STOP, UPPER, Words, split

UNKNOWN_DISEASE = "other disease"
"""The concept of whatever only the CRF finds. Its wording never becomes a name: it could be a person's."""
_ENGLISH, _SPANISH = LANGUAGES.index("en"), LANGUAGES.index("es")
_DISEASE, _DRUG = TYPES.index("disease"), TYPES.index("drug")


class Analysis(NamedTuple):
    """The texts of a batch that may be about health."""

    lexicon: Lexicon
    positions: np.ndarray
    """Where each is in the batch."""
    languages: np.ndarray
    words: Words
    cues: np.ndarray
    mentions: Spans
    types: np.ndarray
    negated: np.ndarray
    """These two have an item for each mention."""


def analyse(lexicon: Lexicon, crf: Weights, texts: Sequence[str], langs: Sequence[str]) -> Analysis | None:
    """One cheap pass picks the texts with an unambiguous term or a word about health. Only those are studied."""
    languages = language_numbers(langs)
    matches = match(lexicon.index, split(texts), languages)
    positions = np.unique(matches.texts[matches.needs == NOTHING])
    if not len(positions):
        return None
    # With the Spanish texts first, the CRF's words and matches are the beginning of everyone's.
    positions = positions[np.argsort(languages[positions] != _SPANISH, kind="stable")]
    languages = languages[positions]
    words = split([texts[position] for position in positions.tolist()])
    mentions = terms_in(lexicon, words, languages)
    if spanish := int(np.count_nonzero(languages == _SPANISH)):
        mentions = _with_crf(lexicon, crf, words.head(spanish), mentions)
    cues = find_cues(words, languages)
    mentions = mentions.where(~_craze(lexicon, words, cues, mentions, languages))
    types = lexicon.index.types[mentions.concepts]
    return Analysis(lexicon, positions, languages, words, cues, mentions, types, find_negated(words, cues, mentions))


def terms_in(lexicon: Lexicon, words: Words, languages: np.ndarray) -> Spans:
    """The terms in texts that are known to be about health."""
    matches = match(lexicon.index, words, languages)
    terms = matches.where(matches.concepts >= 0)
    names_drug = np.zeros(len(languages), np.bool_)
    names_drug[terms.texts[(terms.needs == NOTHING) & (lexicon.index.types[terms.concepts] == _DRUG)]] = True
    return terms.where((terms.needs != A_DRUG) | names_drug[terms.texts])


def _craze(lexicon: Lexicon, words: Words, cues: np.ndarray, mentions: Spans, languages: np.ndarray) -> np.ndarray:
    """Per mention, whether it is an English fever named after something: "Taylor Swift fever", #OscarFever."""
    own, before = words.marks[mentions.firsts], words.marks[mentions.firsts - 1]
    after_name = (before & (CAPITAL | UPPER | STOP) == CAPITAL) & (own & (CAPITAL | BREAK) == 0)
    ends_hashtag = (own & HASHTAG != 0) & (words.ends[mentions.firsts - 1] == mentions.starts)
    plain = (cues[mentions.firsts - 1] == 0) & (mentions.firsts != np.append(-1, mentions.stops[:-1]))
    fever = (mentions.concepts == lexicon.numbers["fever"]) & (languages[mentions.texts] == _ENGLISH)
    return fever & plain & (after_name | ends_hashtag)


def _with_crf(lexicon: Lexicon, crf: Weights, words: Words, matches: Spans) -> Spans:
    """In the given words, the CRF lengthens matches, adds its own, and decides on the ambiguous names of diseases."""
    covered = matches.firsts < len(words.keys)
    firsts, stops = find_stretches(crf, lexicon.index, words, matches.where(covered))
    lows, highs = np.searchsorted(matches.stops, firsts, "right"), np.searchsorted(matches.firsts, stops)
    keep = ~covered | (matches.needs == NOTHING) | (lexicon.index.types[matches.concepts] != _DISEASE)
    keep[lows[highs > lows]] = True

    # A stretch that holds one match lends it its extent, unless the next stretch reaches into that match too.
    single = (highs - lows == 1) & (lows != np.append(lows[1:], -1))
    held = lows[single]
    grown = Spans(*(column.copy() for column in matches))
    earlier, later = firsts[single] < matches.firsts[held], stops[single] > matches.stops[held]
    grown.firsts[held[earlier]], grown.stops[held[later]] = firsts[single][earlier], stops[single][later]
    grown.starts[held[earlier]] = words.starts[firsts[single][earlier]]
    grown.ends[held[later]] = words.ends[stops[single][later] - 1]

    firsts, stops = firsts[highs == lows], stops[highs == lows]
    owners = np.searchsorted(words.bounds, firsts, "right") - 1
    concepts = np.full(len(firsts), lexicon.numbers[UNKNOWN_DISEASE])
    new = Spans(
        owners, concepts, firsts, stops, words.starts[firsts], words.ends[stops - 1], np.full_like(firsts, NOTHING)
    )
    merged = Spans(*map(np.concatenate, zip(grown.where(keep), new, strict=True)))
    return merged.where(np.argsort(merged.firsts))
