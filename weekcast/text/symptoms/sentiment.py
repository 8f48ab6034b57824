"""Sentiment without training data, by the rules of SentiStrength (Thelwall et al. 2010) and a much shorter list."""

from collections.abc import Sequence

from weekcast.text.symptoms.vocabulary import Vocabulary

_NEUTRAL, _SYMPTOM, _STRONGEST = 1, 2, 5
_NEGATION_REACH = 5


def sentiment(words: Sequence[str], vocabulary: Vocabulary, has_symptom: bool = False) -> int:
    """The strongest positive word's strength minus the strongest negative one's. A symptom is mildly negative.

    >>> from weekcast.text.symptoms.vocabulary import tokens, vocabulary
    >>> [sentiment(tokens(text), vocabulary("en")) for text in ("so happy", "a chair", "not happy")]
    [3, 0, -1]
    """
    positive, negative = _NEUTRAL, _SYMPTOM if has_symptom else _NEUTRAL
    for i, strength in enumerate(map(vocabulary.sentiment.get, words)):
        if strength:
            before = words[max(i - _NEGATION_REACH, 0) : i]
            boost = (bool(before) and before[-1] in vocabulary.booster) + (list(words[i + 1 : i + 3]) == ["!", "!"])
            if strength < 0:
                negative = max(negative, boost - strength)
            elif vocabulary.negation.isdisjoint(before):
                positive = max(positive, boost + strength)
            else:
                negative = max(negative, _SYMPTOM)
    return min(positive, _STRONGEST) - min(negative, _STRONGEST)
