"""Time the tagger beside two dictionary matchers that are given the same terms.

    pip install flashtext ahocorasick-rs
    python benchmarks/mentions.py $DATA

The posts are everyday tweets, of which one in twenty is replaced by a tweet about flu. The peers only find terms:
they do not handle accents, negation, ambiguous terms or illness reports.
"""

import argparse
import random
import time
from collections.abc import Callable
from pathlib import Path

import orjson
from ahocorasick_rs import AhoCorasick, MatchKind
from flashtext import KeywordProcessor

from weekcast.text.language import identify_languages
from weekcast.text.tagger import Tagger

POSTS, BATCH = 50_000, 2_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "text"
    everyday, flu = (
        [orjson.loads(line)["text"] for line in (folder / f"{name}.train.jsonl").read_bytes().splitlines()]
        for name in ("language", "illness-report")
    )
    draw = random.Random(0)
    texts = [draw.choice(everyday if number % 20 else flu) for number in range(POSTS)]
    langs, tagger = identify_languages(texts), Tagger()
    terms = sorted({term.phrase.lower() for term in tagger.lexicon.terms if term.match == "always"})
    keywords, automaton = KeywordProcessor(), AhoCorasick(terms, MatchKind.LeftmostLongest)
    keywords.add_keywords_from_list(terms)

    def whole_words(text: str) -> list[tuple[int, int, int]]:
        text = f" {text.lower()} "
        found = automaton.find_matches_as_indexes(text)
        return [hit for hit in found if not text[hit[1] - 1].isalnum() and not text[hit[2]].isalnum()]

    contenders: dict[str, Callable[[slice], object]] = {
        "weekcast": lambda part: tagger.tag(texts[part], langs[part]),
        "ahocorasick-rs": lambda part: [whole_words(text) for text in texts[part]],
        "flashtext": lambda part: [keywords.extract_keywords(text, span_info=True) for text in texts[part]],
    }
    for name, run in contenders.items():
        seconds = []
        for _ in range(3):
            start = time.process_time()
            for first in range(0, POSTS, BATCH):
                run(slice(first, first + BATCH))
            seconds.append(time.process_time() - start)
        print(f"{name}: {min(seconds) / POSTS * 1e6:.1f} µs a post")


if __name__ == "__main__":
    main()
