"""The examples of Lim et al. (2017), by the number of their table."""

import pytest

from weekcast.schemas.settings.syndromes import SyndromeSettings
from weekcast.schemas.syndromes import ANY_SYMPTOM, CO_OCCURRENCE
from weekcast.text.medical.lexicon import Lexicon
from weekcast.text.reading import Finding
from weekcast.text.symptoms import Weigher, hidden_expressions
from weekcast.text.symptoms.sentiment import sentiment
from weekcast.text.symptoms.vocabulary import relations, tokens, vocabulary
from weekcast.text.tagger import Tagger

ALPHA = 1.802


def finding(text, language="en"):
    return Tagger().tag([text], [language]).get(0, Finding([]))


def weigh(text, language="en", alpha=ALPHA):
    return Weigher(SyndromeSettings(first_person=alpha), ["clap"]).weigh(text, language, finding(text, language))


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("I have the worst cough today. The people on the plane HATE me", -1),
        ("i am the feeling the fatigue", -1),
        ("what a beautiful day to buy a ton of new clothes", 1),
        ("I have no opinion about anything at all", 0),
    ],
)
def test_table_2(text, sign):
    score = sentiment(tokens(text), vocabulary("en"), bool(finding(text).mentions))
    assert (score > 0) - (score < 0) == sign


@pytest.mark.parametrize(
    "text",
    [
        "I had a headache the past two days, feeling better now because drugs, thanks mom!!!",
        "I hate seeing bad parenting",
        "the upper middle class has more than doubled since 1979",
        "Lower prices, more jobs, more trade",
        "I go to home after this busy/terrible day",
        "I have no fever",
    ],
)
def test_posts_without_weight(text):
    assert weigh(text) == {}


@pytest.mark.parametrize(
    ("text", "among", "symptoms"),
    [
        (
            "Been so sick the last few days I have such a bad cough ah it's no fun I hope you're all doing well!",
            {"cough"},
            1,
        ),
        ("I just did some sick in my front breast", {"cough", "bleeding"}, 5),
        ("When the gym is closed but it's chest day", {"cough", "bleeding"}, 7),
        ("I got sick yesterday", {ANY_SYMPTOM}, 1),
        ("I will go out to get tested for the clap tomorrow", {ANY_SYMPTOM}, 1),
    ],
)
def test_table_8(text, among, symptoms):
    weights = weigh(text, alpha=1)
    weights.pop(CO_OCCURRENCE, None)
    assert list(weights.values()) == [1 / symptoms] * symptoms
    assert among <= weights.keys()


@pytest.mark.parametrize(
    ("text", "total", "co_occurs"),
    [
        ("throat currently feels like someone shoved sandpaper down it... cough syrup why you no help", 1, True),
        ("have to go to the hospital", 1, False),
        ("When the gym is closed but it's chest day", 1, False),
        ("I have rhinorrhea today", ALPHA, False),
        ("so sick of wasting my time", ALPHA, False),
    ],
)
def test_tables_9_and_10(text, total, co_occurs):
    weights = weigh(text)
    assert bool(weights.pop(CO_OCCURRENCE, 0)) == co_occurs
    assert sum(weights.values()) == pytest.approx(total)


def test_chest_pain_is_a_body_part_and_a_sickness_word_to_the_paper_and_a_symptom_to_the_lexicon():
    text = "it seems to have chest pain"
    papers = Weigher(SyndromeSettings()).weigh(text, "en", Finding([]))
    assert (papers["cough"], papers["bleeding"], papers[CO_OCCURRENCE]) == (1 / 7, 1 / 7, 1)
    assert weigh(text) == {"chest pain": 1}


def test_other_languages():
    assert weigh("Tengo fiebre y tos", "es") == {"fever": ALPHA / 2, "cough": ALPHA / 2, CO_OCCURRENCE: 1}
    assert weigh("Tuve fiebre pero ya estoy mucho mejor, gracias", "es") == {}


def test_relations_name_concepts_of_the_lexicon():
    assert {(name, "symptom") for names in relations().values() for name in names} <= set(Lexicon().concepts)


def test_hidden_expressions_are_common_words_and_no_names():
    texts = {f"a{i}": "Maria and @maria say that the lurgy gave them a fever" for i in range(5)} | {"b": "zed " * 50}
    posts = [(author, text, "en", finding(text)) for author, text in texts.items()]
    assert {"lurgy"} <= set(hidden_expressions(posts, 8)) <= {"lurgy", "gave", "say"}
