"""The examples from which the classifier of illness reports learns."""

import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from mention_data import read_rows

from weekcast.text.medical import crf
from weekcast.text.medical.cues import Cue
from weekcast.text.medical.lexicon import Lexicon
from weekcast.text.medical.mentions import analyse

EXAMPLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
FLU_POSTS = tomllib.loads(Path(__file__).with_name("illness_flu_posts.toml").read_text("utf-8"))
FILLINGS = 4
PASSING_MENTIONS = 2000
SPLICES = 16_000
DROPPED_WORDS = 0.12
BLOCKS = 30


class Example(NamedTuple):
    text: str
    lang: str
    report: bool
    source: str
    group: int
    """Examples made from the same text have the same remainder by `BLOCKS`."""


def sentences() -> Iterator[Example]:
    """The model-labelled sentences, each filled with several illnesses."""
    draw = random.Random(0)
    for lang, entry in EXAMPLES.items():
        symptoms, diseases = entry["symptoms"].split(", "), entry["diseases"].split(", ")
        fillers = {"S": symptoms, "D": diseases, "X": symptoms + diseases}
        for kind in ("reports", "others"):
            for group, sentence in enumerate(entry[kind].splitlines()):
                for _ in range(FILLINGS):
                    text = re.sub(r"\b[SDX]\b", lambda slot, fillers=fillers: draw.choice(fillers[slot[0]]), sentence)
                    yield Example(text, lang, kind == "reports", "sentences", group)


def flu_posts() -> Iterator[Example]:
    """The model-labelled posts about flu, each under two of its names."""
    draw = random.Random(0)
    for kind in ("reports", "others"):
        for group, post in enumerate(FLU_POSTS[kind].splitlines()):
            for name in draw.sample(FLU_POSTS["names"].split(", "), 2):
                text = re.sub(r"(?i)\b(the|this|my) the\b", r"\1", re.sub(r"\bF\b", name, post))
                yield Example(text, "en", kind == "reports", "flu posts", group)


def with_chatter(data: Path) -> Iterator[Example]:
    """The model-labelled sentences beside an everyday tweet, which changes no label."""
    draw = random.Random(0)
    rows = read_rows(data, "language")
    chatter = {lang: [row["text"] for row in rows if row["lang"] == lang] for lang in EXAMPLES}
    for example in sentences():
        other = draw.choice(chatter[example.lang] or chatter["en"])
        layout = draw.choice(["{0}. {1}", "{0}. {1}", "{0} {1}", "{0}, {1}", "{1}. {0}"])
        yield example._replace(text=layout.format(example.text, other), source="with chatter")


def passing_mentions(data: Path) -> Iterator[Example]:
    """Everyday tweets with a disease's name dropped in, and such names alone."""
    draw = random.Random(0)
    rows = [row for row in read_rows(data, "language") if row["lang"] in EXAMPLES]
    for group, row in enumerate(draw.sample(rows, PASSING_MENTIONS)):
        name = draw.choice(EXAMPLES[row["lang"]]["diseases"].split(", ")).split()[-1]
        words = row["text"].split()[: draw.choice([0, 2, 30, 30, 30])]
        words.insert(draw.randint(0, len(words)), draw.choice(["", "#"]) + name)
        yield Example(" ".join(words), row["lang"], False, "passing mentions", group)


def impersonal_tweets(data: Path) -> Iterator[Example]:
    """Spanish health tweets in which nobody speaks of themselves or their family."""
    texts = [row["text"] for row in read_rows(data, "mentions-es")]
    analysis = analyse(Lexicon(), crf.trained_weights(), texts, ["es"] * len(texts))
    cues = np.bitwise_or.reduceat(analysis.cues, analysis.words.bounds[:-1])
    for position in analysis.positions[cues & (Cue.SELF | Cue.SELF_HAS | Cue.KIN | Cue.SUFFERING) == 0]:
        yield Example(texts[position], "es", False, "impersonal tweets", position)


def flu_tweets(data: Path) -> list[Example]:
    rows = read_rows(data, "illness-report")
    return [Example(row["text"], "en", row["illness_report"], "flu tweets", n) for n, row in enumerate(rows)]


def splices(tweets: list[Example]) -> Iterator[Example]:
    """Unlabelled texts: a tweet's clause about flu, less some words, with a clause of another tweet of its block."""
    draw = random.Random(0)
    clauses = [re.split(r"(?<=[.!?,])\s+", tweet.text) for tweet in tweets]
    for _ in range(SPLICES):
        group = draw.randrange(len(tweets))
        words = draw.choice([clause for clause in clauses[group] if "flu" in clause.lower()] or clauses[group]).split()
        core = " ".join(word for word in words if "flu" in word.lower() or draw.random() > DROPPED_WORDS)
        other = draw.choice(draw.choice(clauses[group % BLOCKS :: BLOCKS]))
        yield Example(draw.choice([core, f"{core} {other}", f"{other} {core}"]), "en", False, "splices", group)
