"""The symptom weights of a post (Lim et al. 2017, section 3.2)."""

from collections.abc import Collection, Sequence

from weekcast.schemas.settings.syndromes import SyndromeSettings
from weekcast.schemas.syndromes import ANY_SYMPTOM, CO_OCCURRENCE, VAGUE, Weights
from weekcast.text.reading import NO_FINDING, Finding, Mention, Reading
from weekcast.text.symptoms.sentiment import sentiment
from weekcast.text.symptoms.vocabulary import Vocabulary, relations, tokens, vocabulary


class Weigher:
    """A `CueFinder`. A post's weights add up to 1, or to α in the first person."""

    def __init__(self, settings: SyndromeSettings, hidden: Collection[str] = ()) -> None:
        self._settings, self._hidden = settings, frozenset(hidden)

    def __call__(self, texts: Sequence[str], reading: Reading) -> dict[int, Weights]:
        findings, langs = reading.findings, reading.langs
        chosen = range(len(texts)) if self._settings.every_post else _reports_of_symptoms(findings)
        return {i: found for i in chosen if (found := self.weigh(texts[i], langs[i], findings.get(i, NO_FINDING)))}

    def weigh(self, text: str, language: str, finding: Finding) -> Weights:
        """Empty if the post is positive, or holds no health term."""
        mentions = [mention for mention in finding.mentions if mention.type == "symptom"]
        # The words of "sore throat" are one term, not a symptom and a body part.
        (words, others), lists = _words_and_those_outside(text, mentions), vocabulary(language)
        said = {mention.concept for mention in mentions if not mention.negated}
        if (mentions and not said) or sentiment(words, lists, bool(said)) > 0:
            return {}
        parts = _parts(others, lists)
        terms = len(said) + len(parts) + len(others & lists.sickness) + len(others & self._hidden)
        if not terms:
            return {}
        terms += len(finding.mentions) - len(mentions)  # A drug or a disease gives no weight, but adds confidence.
        symptoms = said - VAGUE | ({part[0] for part in parts} if "pain" in said else set())
        symptoms = symptoms or {symptom for part in parts for symptom in part} or {ANY_SYMPTOM}
        total = 1.0 if lists.first_person.isdisjoint(words) else self._settings.first_person
        return dict.fromkeys(sorted(symptoms), total / len(symptoms)) | ({CO_OCCURRENCE: 1.0} if terms > 1 else {})


def _words_and_those_outside(text: str, mentions: list[Mention]) -> tuple[list[str], set[str]]:
    words, outside, at = list[str](), set[str](), 0
    for start, end in [*((mention.start, mention.end) for mention in mentions), (len(text), len(text))]:
        outside.update(before := tokens(text[at:start]))
        words += before + tokens(text[max(at, start) : end])
        at = end
    return words, outside


def _reports_of_symptoms(findings: dict[int, Finding]) -> list[int]:
    return [i for i, finding in findings.items() if finding.ill and "symptom" in [one.type for one in finding.mentions]]


def _parts(words: set[str], lists: Vocabulary) -> list[list[str]]:
    """The symptoms of each body part named, narrowed by any location named with it."""
    parts = {lists.parts[word] for word in filter(lists.parts.__contains__, words)}
    if not parts:
        return []
    related, locations = relations(), {lists.locations[word] for word in words & lists.locations.keys()}
    narrowed = ([name for at in sorted(locations) for name in related.get(f"{part} {at}", ())] for part in parts)
    return [symptoms or related[part] for part, symptoms in zip(parts, narrowed, strict=True)]
