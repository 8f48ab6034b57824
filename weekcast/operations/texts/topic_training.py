"""Train topic models on files of posts and translations: the work of `weekcast topics train` and `evaluate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from weekcast.connectors.files import read_text
from weekcast.connectors.formats.topic_files import language_code, read_dictionaries, read_translations
from weekcast.connectors.readers import load_reader
from weekcast.models.topics import sampler
from weekcast.models.topics.alignment import Dictionaries
from weekcast.models.topics.corpus import MIN_AUTHORS
from weekcast.models.topics.model import TopicModel
from weekcast.models.topics.quality import Quality, measure
from weekcast.operations.feedback import SILENT, Feedback
from weekcast.operations.texts.finished_files import read_posts
from weekcast.schemas.errors import Misuse
from weekcast.schemas.settings import Settings
from weekcast.studies.topics import Material, Posts


@dataclass(frozen=True)
class Training:
    """What to train on, and how. The fields are the flags that `train` and `evaluate` share."""

    files: Sequence[Path] = ()
    translations: Sequence[Path] = ()
    dictionaries: Sequence[tuple[str, str, Path]] = ()
    """Two languages, and the file of their pairs of words."""
    replace_words: bool | None = None
    """Align posts by the dictionaries. None does so only if there are no translations."""
    languages: Sequence[str] = ()
    stop_words: Path | None = None
    min_authors: int = MIN_AUTHORS
    iterations: int = 2000
    seed: int = 0


class Trial(NamedTuple):
    """One model of an evaluation."""

    topics: int
    aligned: int
    quality: Quality


def train_topics(
    settings: Settings, training: Training, topics: int, aligned: int | None = None, feedback: Feedback = SILENT
) -> tuple[TopicModel, Quality]:
    """With `aligned`, only that many documents are aligned, chosen at random."""
    material, dictionaries = _material(settings, training, feedback)
    corpus = material.corpus(aligned, training.min_authors, training.seed, must_link=True)
    sizes = ", ".join(f"{language} {len(words):,}" for language, words in corpus.vocabularies.items())
    feedback.say(f"{len(corpus.aligned):,} documents, {corpus.aligned.sum():,} aligned. Distinct words: {sizes}.")
    with feedback.progress("Training", training.iterations) as advance:
        model = sampler.train(corpus, topics, training.iterations, training.seed, advance)
    return model, measure(model, corpus, dictionaries)


def evaluate_topics(
    settings: Settings,
    training: Training,
    topics: Sequence[int],
    aligned: Sequence[int] = (),
    feedback: Feedback = SILENT,
) -> list[Trial]:
    """Train a model for each number of topics and each number of aligned documents, which by default is all."""
    material, dictionaries = _material(settings, training, feedback)
    amounts: Sequence[int | None] = aligned or [None]
    trials = []
    with feedback.progress("Training", training.iterations * len(topics) * len(amounts)) as advance:
        for amount in amounts:
            corpus = material.corpus(amount, training.min_authors, training.seed)
            for size in topics:
                model = sampler.train(corpus, size, training.iterations, training.seed, advance)
                trials.append(Trial(size, int(corpus.aligned.sum()), measure(model, corpus, dictionaries)))
    return trials


def load_posts(settings: Settings, files: Sequence[Path], feedback: Feedback = SILENT) -> Posts:
    posts = read_posts(files, settings.calendar, feedback)
    reading = load_reader(settings).read_posts(posts)
    return Posts(posts, reading.langs, reading.regions)


def _material(settings: Settings, training: Training, feedback: Feedback) -> tuple[Material, Dictionaries]:
    if not training.files and not training.translations:
        raise Misuse("Give files of posts, --translations, or both.")
    if training.replace_words and not training.dictionaries:
        raise Misuse("--replace-words needs a --dictionary.")
    codes = [language_code(code) for code in " ".join(training.languages).replace(",", " ").split()]
    dropped = read_text(training.stop_words).replace(",", " ").replace(";", " ").split() if training.stop_words else []
    dictionaries = read_dictionaries(training.dictionaries)
    texts = [text for path in training.translations for text in read_translations(path, feedback.say)]
    replaces = not training.translations if training.replace_words is None else training.replace_words
    posts = load_posts(settings, training.files, feedback) if training.files else Posts([], [], [])
    material = Material(posts, texts, dictionaries if replaces else {}, codes, dropped)
    if others := material.other_languages:
        feedback.say(f"Left out {others:,} posts in languages other than {', '.join(material.languages)}.")
    return material, dictionaries
