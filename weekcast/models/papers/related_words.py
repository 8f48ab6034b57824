"""The words nearest to a seed word, as Kim and Ahn (2019) choose their news keywords."""

import difflib
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from weekcast.schemas.errors import WeekcastError

LEAST_USES = 5
EPOCHS = 20


class _Progress(CallbackAny2Vec):
    def __init__(self, advance: Callable[[float], None]) -> None:
        self._advance = advance

    def on_epoch_end(self, model: Word2Vec) -> None:
        self._advance(1)


def related_words(
    articles: Sequence[list[str]],
    seeds: Sequence[str],
    *,
    unlike: Sequence[str] = (),
    nearest: int = 15,
    exclude: Sequence[str] = (),
    advance: Callable[[float], None] = lambda epochs: None,
) -> dict[str, float]:
    """The seeds, then those of the `nearest` words that match no pattern in `exclude`, each with its score.

    The vectors are CBOW word2vec's, and the score is Levy and Goldberg's multiplicative objective: the product of a
    word's similarities to the `seeds`, over that to the words in `unlike`. The articles' order does not matter.
    """
    articles = sorted(articles)
    model = Word2Vec(sg=0, vector_size=100, window=5, min_count=LEAST_USES, workers=1, seed=0)
    model.build_vocab(articles)
    for word in (*seeds, *unlike):
        if word not in model.wv:
            uses = sum(words.count(word) for words in articles)
            close = difflib.get_close_matches(word, model.wv.index_to_key)
            raise WeekcastError(
                f"the word {word!r} is used {uses} times in the {len(articles):,} articles, and needs {LEAST_USES}"
                + (f"; did you mean {' or '.join(close)}?" if close else "")
            )
    model.train(articles, total_examples=len(articles), epochs=EPOCHS, callbacks=[_Progress(advance)])
    found = model.wv.most_similar_cosmul(positive=list(seeds), negative=list(unlike), topn=nearest)
    kept = {word: round(score, 4) for word, score in found if not any(fnmatchcase(word, p.lower()) for p in exclude)}
    return dict.fromkeys(seeds, 1.0) | kept
