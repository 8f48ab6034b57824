"""Hidden expressions: the words that most often come with health terms and are none themselves."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from weekcast.text.reading import Finding
from weekcast.text.symptoms.vocabulary import vocabulary

_WORD = re.compile(r"\S*[@/#]\S*|(\w{3,})")
_LEAST_AUTHORS = 5


def hidden_expressions(posts: Iterable[tuple[str, str, str, Finding]], count: int) -> tuple[str, ...]:
    """The `count` commonest, from the author, text, language and finding of posts that hold a health term.

    To keep names out, a word counts only where it is in lower case, and only if five authors use it.
    """
    if not count:
        return ()
    from weekcast.text.topic_words import stop_words

    stop_words_of = cache(stop_words)
    uses, authors = Counter[str](), defaultdict[str, set[str]](set)
    for author, text, language, finding in posts:
        lists = vocabulary(language)
        listed = (stop_words_of(language), lists.parts, lists.locations, lists.sickness, lists.first_person)
        for match in _WORD.finditer(text):
            word = match[1] or ""
            in_mention = any(one.start < match.end() and match.start() < one.end for one in finding.mentions)
            if word.islower() and not in_mention and not any(word in words for words in listed):
                uses[word] += 1
                authors[word].add(author)
    common = [word for word in sorted(uses, key=lambda w: (-uses[w], w)) if len(authors[word]) >= _LEAST_AUTHORS]
    return tuple(common[:count])
