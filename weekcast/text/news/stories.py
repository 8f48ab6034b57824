"""Read articles: their mentions, and the story that each tells."""

from collections.abc import Sequence

from weekcast.schemas.times import to_datetime
from weekcast.text.medical.terms import notifiable_diseases
from weekcast.text.news.amounts import DEATH_ROLES, amounts_in, totals
from weekcast.text.news.coronaviruses import dated
from weekcast.text.news.disease import LEAD_SENTENCES, main_disease
from weekcast.text.news.happening import is_entertainment, is_first, is_happening, is_in_animals
from weekcast.text.news.place import Places, places_in
from weekcast.text.news.roles import WordRole
from weekcast.text.news.sentences import Sentence, sentences_of
from weekcast.text.news.tokens import tokens_of
from weekcast.text.reading import NO_FINDING, UNEXPLAINED, Finding, Mention, Story
from weekcast.text.tagger import Tagger

_ARTICLES_AT_ONCE = 200
_TOTALS_CHARS = 2_000
"""A report gives its totals early. Later numbers are of its background: other outbreaks, years and countries."""
_COUNTRY_WORDS = 2
"""How many words may stand in "two West African countries"."""
_READ_CHARS, _OPENING_CHARS = 20_000, 3_000
"""How much of an article is read for its story, with and without a medical mention."""


def read_articles(
    tagger: Tagger, texts: Sequence[str], langs: Sequence[str], times: Sequence[float]
) -> tuple[dict[int, Finding], list[Story]]:
    """The findings of the articles that have any, by index, and the story of each."""
    tagged = tagger.tag_news(texts, langs)
    mentions = [dated(texts[i], tagged.get(i, NO_FINDING).mentions, time) for i, time in enumerate(times)]
    heads = [text[: _READ_CHARS if its else _OPENING_CHARS] for text, its in zip(texts, mentions, strict=True)]
    findings, stories = {}, []
    for start in range(0, len(texts), _ARTICLES_AT_ONCE):
        part = slice(start, start + _ARTICLES_AT_ONCE)
        for i, tokens in enumerate(tokens_of(tagger.lexicon, heads[part], langs[part], mentions[part]), start):
            story, kept = _read(heads[i], sentences_of(heads[i], tokens), mentions[i], to_datetime(times[i]).year)
            stories.append(story)
            if kept:
                findings[i] = Finding(kept)
    return findings, stories


def _read(text: str, sentences: list[Sentence], mentions: list[Mention], year: int) -> tuple[Story, list[Mention]]:
    """The story, and the mentions as it shows them to be meant."""
    places = places_in(text, sentences, mentions, year)
    amounts = [amount for sentence in sentences for amount in amounts_in(sentence)]
    if is_entertainment(sentences, amounts):
        kept = [one for one in mentions if one.type != "disease" or text[one.start : one.end].islower()]
        return Story(place=places.main), kept
    disease = main_disease(sentences, {mention.start for mention in mentions if mention.negated}, year)
    current = [amount for amount in amounts if _is_of_outbreak(amount.sentence, disease, places, year)]
    told = totals([amount for amount in current if not amount.sentence.has(WordRole.WORLDWIDE)])
    patient = next((one.start for one in sentences if one.has(WordRole.SOMEONE)), len(text))
    local = totals([amount for amount in current if not _is_of_many_countries(amount.sentence, places, patient)])
    if disease is None:
        # A bulletin may leave the name to an earlier one, but deaths alone may be of anything.
        is_medical = any(one.has(WordRole.OUTBREAK, WordRole.AUTHORITY) for one in sentences) and told[0] is not None
        return (Story(None, places.main, *told) if is_medical else Story(place=places.main)), mentions
    is_fatal = any(sentence.has(*DEATH_ROLES, WordRole.DEADLY) for sentence in sentences[:LEAD_SENTENCES])
    story = Story(
        disease,
        places.main,
        *totals(current),
        local=local,
        happening=is_happening(disease, sentences, amounts, year),
        fatal=is_fatal if told[1] is None else told[1] > 0,
        first=is_first(sentences),
        in_animals=is_in_animals(sentences, current),
    )
    return story, _with_settled_names(mentions, sentences)


def _is_of_outbreak(sentence: Sentence, disease: str | None, places: Places, year: int) -> bool:
    """Whether its numbers are of this disease, here and now. A worldwide count of confirmed cases is a total too."""
    if sentence.has(WordRole.WORLDWIDE):
        return sentence.has(WordRole.CONFIRMED) and not sentence.has(WordRole.PAST)
    if sentence.start > _TOTALS_CHARS:
        return False
    named = {token.value for token in sentence.diseases()}
    is_of_other = disease not in (*named, UNEXPLAINED) and not named.isdisjoint(notifiable_diseases())
    countries = places.by_sentence.get(sentence.start)
    is_abroad = countries and places.main and places.main[:2] not in countries and not sentence.has(WordRole.TOTAL)
    is_unreal = sentence.has(WordRole.MIGHT) or (
        sentence.is_past(year) and not sentence.has(WordRole.NEW, WordRole.RETURNS, WordRole.FIRST)
    )
    return not (is_of_other or is_abroad or is_unreal)


def _is_of_many_countries(sentence: Sentence, places: Places, patient_at: int) -> bool:
    """Whether its numbers go beyond the article's own country. `patient_at` is where the text first tells of one."""
    named = places.by_sentence.get(sentence.start, set())
    is_abroad = bool(named and places.main and places.main[:2] not in named)
    is_running_total = sentence.has(WordRole.TOLD_WHO) and sentence.has(WordRole.TOTAL) and patient_at < sentence.start
    counts_countries = any(
        number.role == WordRole.NUMBERS and number.number > 1 and 0 <= noun.first - number.stop <= _COUNTRY_WORDS
        for noun in sentence.tokens
        if noun.role == WordRole.NATIONS
        for number in sentence.tokens
    )
    return sentence.has(WordRole.WORLDWIDE) or is_abroad or is_running_total or counts_countries


def _with_settled_names(mentions: list[Mention], sentences: list[Sentence]) -> list[Mention]:
    """With the names, such as "Marburg" in a headline, that only the words beside them show to be diseases."""
    taken = {offset for mention in mentions for offset in range(mention.start, mention.end)}
    added = [
        Mention(token.value, "disease", token.start, token.end, False)
        for sentence in sentences
        for token in sentence.diseases()
        if token.start not in taken
    ]
    return sorted([*mentions, *added], key=lambda mention: mention.start)
