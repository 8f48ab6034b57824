"""The topic that each post is counted under in the stream."""

from collections.abc import Sequence

from weekcast.models.topics.inference import Inference
from weekcast.models.topics.model import TopicModel
from weekcast.schemas.sources import TOPIC
from weekcast.text.reading import Labeller
from weekcast.text.topic_words import hash_words


def main_topics(model: TopicModel, named_only: bool) -> Labeller:
    """A function that gives each post its main topic, or none if the model knows none of its words."""
    inference = Inference(model, hash_words)
    counted = model.names if named_only else inference.labels
    signals = [(f"{TOPIC}{label}",) if label in counted else () for label in inference.labels]

    def label(texts: Sequence[str], languages: Sequence[str]) -> list[tuple[str, ...]]:
        proportions = inference.proportions(texts, languages)
        main, readable = proportions.argmax(axis=1).tolist(), proportions.sum(axis=1).tolist()
        return [signals[column] if known else () for column, known in zip(main, readable, strict=True)]

    return label
