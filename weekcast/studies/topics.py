"""From posts and translations to what a topic model is trained on, and to its tallies by week and place."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress

from msgspec import Struct

from weekcast.models.topics.alignment import Dictionaries, align, unlinked
from weekcast.models.topics.corpus import Corpus, Document, build_corpus
from weekcast.models.topics.inference import Inference
from weekcast.models.topics.model import TopicModel
from weekcast.models.topics.prevalence import TopicTotals
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.events import Post
from weekcast.schemas.regions import ALL, country_of
from weekcast.schemas.weeks import Calendar
from weekcast.text.topic_words import hash_words, split_words, stop_words

_BATCH = 10_000


class Posts(Struct):
    """Posts, each with its language and its region."""

    posts: list[Post]
    langs: list[str]
    regions: list[str | None]


class Material:
    """The documents to train on, before any is aligned by a dictionary or has its alignment taken away.

    Without `languages`, they are those of the translations and of `replacing`, or else the posts' commonest.
    """

    def __init__(
        self,
        posts: Posts,
        translations: Sequence[Mapping[str, str]],
        replacing: Dictionaries,
        languages: Sequence[str] = (),
        dropped_words: Sequence[str] = (),
    ) -> None:
        links = [*replacing, *translations]
        offered = [name for link in links for name in link] or [name for name, _ in Counter(posts.langs).most_common(1)]
        self.languages = list(dict.fromkeys(languages or sorted(offered)))
        self._replacing = {pair: words for pair, words in replacing.items() if set(pair) <= set(self.languages)}
        self._stop_words = {language: stop_words(language, dropped_words) for language in self.languages}
        wanted = [language in self._stop_words for language in posts.langs]
        self.other_languages = wanted.count(False)
        """How many posts are left out for their language."""
        self._documents = self._join(list(compress(posts.posts, wanted)), compress(posts.langs, wanted), translations)

    def corpus(self, aligned: int | None, min_authors: int, seed: int, must_link: bool = False) -> Corpus:
        """With `must_link`, refuse languages that nothing aligns: their topics would share numbers but not meaning."""
        documents = align(self._documents, self._replacing, aligned, seed)
        if must_link and (apart := unlinked(self.languages, (document.versions for document in documents))):
            raise WeekcastError(
                f"nothing aligns {', '.join(apart)} with {self.languages[0]}, so their topics would be unrelated: "
                "give --translations or --dictionary, or a shorter --language list"
            )
        return build_corpus(documents, self._stop_words, min_authors)

    def _join(
        self, posts: Sequence[Post], langs: Iterable[str], translations: Sequence[Mapping[str, str]]
    ) -> list[Document]:
        """A translation that holds a post's text belongs to that post and its author. Any other stands alone."""
        versions: list[dict[str, list[str]]] = [{} for _ in translations]
        for language in self.languages:
            rows = [row for row, texts in enumerate(translations) if language in texts]
            for row, words in zip(rows, _words([translations[row][language] for row in rows]), strict=True):
                versions[row][language] = words
        row_of = {version: row for row, texts in enumerate(translations) for version in texts.items()}
        documents, claimed = [], set()
        for post, language, words in zip(posts, langs, _words([post.text for post in posts]), strict=True):
            claimed.add(match := row_of.get((language, post.text.strip())))
            documents.append(Document({language: words} if match is None else versions[match], post.author, language))
        return documents + [Document(found) for row, found in enumerate(versions) if found and row not in claimed]


def tally_posts(
    model: TopicModel, posts: Posts, calendar: Calendar, keywords: Sequence[str] = ()
) -> tuple[list[str], TopicTotals, Counter[str]]:
    """The topics' labels, the tally of the posts that hold any of `keywords`, and each country's total of all posts."""
    inference = Inference(model, hash_words)
    places = [None if region in (None, ALL) else country_of(region or "") or region for region in posts.regions]
    folded = [keyword.casefold() for keyword in keywords]
    rows = [
        n for n, post in enumerate(posts.posts) if not folded or any(map(post.text.casefold().__contains__, folded))
    ]
    if not rows:
        raise WeekcastError(f"none of the {len(posts.posts):,} posts holds {' or '.join(map(repr, keywords))}")
    tally = TopicTotals(len(inference.labels))
    tally.language_posts.update(posts.langs[n] for n in rows)
    for start in range(0, len(rows), _BATCH):
        batch = rows[start : start + _BATCH]
        chosen = [posts.posts[n] for n in batch]
        tally.add(
            [calendar.week_of(post.time) for post in chosen],
            [places[n] for n in batch],
            [post.author or post.text for post in chosen],
            inference.proportions([post.text for post in chosen], [posts.langs[n] for n in batch]),
        )
    return inference.labels, tally, Counter(place for place in places if place)


def _words(texts: Sequence[str]) -> list[list[str]]:
    """As `split_words`, holding each spelling in memory once."""
    batches = (split_words(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH))
    return [list(map(sys.intern, words)) for batch in batches for words in batch]
