"""Model-labelled examples for the classifier of illness reports, made from the sentences in `illness_sentences/`.

A capital letter on its own is a slot, filled from the file's `slots`: S with a symptom, D with an infection, X with
either, L with a lasting condition, G with a disease of which jokes are made, T with a thing such as "this video", K
with someone close and N with a famous person.
"""

import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

from illness_posts import Example, Posts

from weekcast.text.medical.terms import built_in_terms

HERE = Path(__file__).parent
SENTENCES = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(HERE.glob("illness_sentences/*"))}
FLU_POSTS = tomllib.loads((HERE / "illness_flu_posts.toml").read_text("utf-8"))
SLOT = re.compile(r"(?<![A-Za-zÀ-ÿ'])[SDXLGTKN](?![A-Za-zÀ-ÿ]|'(?!s\b))")
FILLINGS = 3
PASSING_MENTIONS = 1200
SPLICES, BLOCKS, DROPPED_WORDS = 8000, 30, 0.12
LAYOUTS = ("{0}. {1}", "{0}. {1}", "{0} {1}", "{0}, {1}", "{1}. {0}")
ENDINGS = (
    "",
    "",
    "",
    ".",
    "!",
    "...",
    " lol",
    " 😭",
    " 😩",
    " 😂",
    " :(",
    " http://x.co/a",
    " #fml",
    " @ Austin, Texas",
)


def made_examples(posts: Posts) -> Iterator[Example]:
    draw = random.Random(0)
    yield from flu_posts(draw)
    chatter = {lang: [row["text"] for row in posts.everyday if row["lang"] == lang] for lang in SENTENCES}
    for example in sentences(draw):
        yield example
        # Beside an everyday tweet, a sentence keeps its label.
        if chatter[example.lang] and draw.random() < 0.5:
            text = draw.choice(LAYOUTS).format(example.text, draw.choice(chatter[example.lang]))
            yield example._replace(text=text, source="with chatter")
    yield from passing_mentions(posts, draw)


def sentences(draw: random.Random) -> Iterator[Example]:
    """Each sentence several times, filled and typed in different ways."""
    for lang, entry in SENTENCES.items():
        slots = {letter: fillers.split(", ") for letter, fillers in entry["slots"].items()}
        slots["X"] = slots["S"] + slots["D"]
        for kind in ("reports", "others"):
            for group, sentence in enumerate(entry[kind].splitlines()):
                # Names differ far more than illnesses, and most are unknown words.
                for _ in range(FILLINGS * (2 if "N" in SLOT.findall(sentence) else 1)):
                    text = SLOT.sub(lambda slot, slots=slots: draw.choice(slots[slot[0]]), sentence)
                    text = draw.choice([text, text[0].upper() + text[1:], text[0].lower() + text[1:]])
                    text = draw.choice(["", "", "", "", "@user "]) + text + draw.choice(ENDINGS)
                    yield Example(text, kind == "reports", "sentences", group, lang)


def flu_posts(draw: random.Random) -> Iterator[Example]:
    """The posts about flu, each under two of its names."""
    for kind in ("reports", "others"):
        for group, post in enumerate(FLU_POSTS[kind].splitlines()):
            for name in draw.sample(FLU_POSTS["names"].split(", "), 2):
                text = re.sub(r"(?i)\b(the|this|my) the\b", r"\1", re.sub(r"\bF\b", name, post))
                yield Example(text, kind == "reports", "flu posts", group, "en")


def passing_mentions(posts: Posts, draw: random.Random) -> Iterator[Example]:
    """Everyday tweets with a medical term dropped in, and diseases' names alone: a term is not yet a report."""
    rows = [row for row in posts.everyday if row["lang"] in SENTENCES]
    for group, row in enumerate(draw.sample(rows, PASSING_MENTIONS)):
        name = draw.choice(SENTENCES[row["lang"]]["slots"]["D"].split(", ")).split()[-1]
        words = row["text"].split()[: draw.choice([0, 2, 30, 30, 30])]
        words.insert(draw.randint(0, len(words)), draw.choice(["", "#"]) + name)
        yield Example(" ".join(words), False, "passing mentions", group, row["lang"])
    # A term that says whose body it is, like "head is killing me", is a report wherever it stands.
    terms = [term for term in built_in_terms() if term.type == "symptom" and term.language == "en"]
    phrases = [term.phrase for term in terms if term.match == "always" and len(term.phrase.split()) <= 2]
    phrases = [phrase for phrase in phrases if not re.search(r"\b(i|im|me|my|hurts|hurt|aches)\b|[*]", phrase)]
    english = [row["text"] for row in rows if row["lang"] == "en"]
    for group, text in enumerate(draw.sample(english, PASSING_MENTIONS)):
        words = text.split()
        words[draw.randrange(len(words))] = draw.choice(phrases)
        yield Example(" ".join(words), False, "passing mentions", group, "en")


def splices(tweets: list[Example]) -> Iterator[Example]:
    """Texts for a teacher to label: a tweet's clause about flu, less some words, with a clause of another tweet.

    The two tweets' groups have the same remainder by `BLOCKS`, so they are held out together.
    """
    draw = random.Random(0)
    clauses = [re.split(r"(?<=[.!?,])\s+", tweet.text) for tweet in tweets]
    for _ in range(SPLICES):
        group = draw.randrange(len(tweets))
        words = draw.choice([clause for clause in clauses[group] if "flu" in clause.lower()] or clauses[group]).split()
        core = " ".join(word for word in words if "flu" in word.lower() or draw.random() > DROPPED_WORDS)
        other = draw.choice(draw.choice(clauses[group % BLOCKS :: BLOCKS]))
        yield Example(draw.choice([core, f"{core} {other}", f"{other} {core}"]), False, "splices", group, "en")
