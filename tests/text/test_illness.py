"""Illness reports, as the reader finds them. The posts are made up, and none is among the training sentences."""

import math
from itertools import product

import numpy as np
import pytest

from weekcast.schemas.events import Post
from weekcast.text.medical.illness_network import _tanh
from weekcast.text.reader import Reader
from weekcast.text.reading import NO_FINDING

READER = Reader()
KNOWN_MISS = pytest.mark.xfail(reason="the shipped models get this wrong")


def ill(texts):
    """For each text, the concepts that it reports."""
    posts = [Post(str(number), 0, text) for number, text in enumerate(texts)]
    findings = READER.read_posts(posts).findings
    return [findings.get(number, NO_FINDING).ill for number in range(len(texts))]


def reports(texts):
    return [text for text, concepts in zip(texts, ill(texts), strict=True) if concepts]


def test_forty_jokes_about_ebola_and_rabies_are_no_reports():
    things = ["this clip", "that trailer", "ur new profile pic", "the wifi at this hotel", "his cooking"]
    forms = ["{} gave me {}", "lmaooo {} just gave me {}", "pretty sure I got {1} from {0}", "{} is giving me {} 💀"]
    jokes = [form.format(thing, disease) for form, thing, disease in product(forms, things, ["ebola", "rabies"])]
    assert len(jokes) == 40
    assert reports(jokes) == []


FANS = [
    "oh no {} has pneumonia, get well soon!!",
    "{} is in hospital with pneumonia 😭 praying for her",
    "I'm so sad, {} has pneumonia and cancelled Friday",
    "get well soon {}, pneumonia is awful, we love you",
    "can't stop crying, {} got pneumonia",
    "sending all my love to {} who's fighting pneumonia",
    "{} really did a whole concert with pneumonia",
    "hope {} recovers from pneumonia quickly, I have tickets for March",
    "my heart 💔 {} was diagnosed with pneumonia",
    "just read that {} has pneumonia",
]


def test_two_hundred_fans_of_a_singer_with_pneumonia_do_not_report_it():
    names, endings = ["Selma Quill", "Oriana", "Brix", "oriana"], ["", " 🙏", " #GetWellSoon", " :(", " omg"]
    posts = [form.format(name) + ending for form, name, ending in product(FANS, names, endings)]
    assert len(posts) == 200
    assert len(reports(posts)) <= 4


def test_thirty_real_reports_of_dengue_are_found():
    people = ["I have", "my little brother has", "Doctor confirmed I have", "my wife is down with", "tengo", "tô com"]
    rests = ["dengue", "dengue 😩", "dengue!", "dengue, 39.5", "dengue :("]
    texts = [f"{person} {rest}" for person, rest in product(people, rests)]
    assert ill(texts) == [("dengue",)] * 30


@pytest.mark.parametrize(
    ("text", "concept"),
    [
        ("I just want one night without this fever", "fever"),
        pytest.param("would give anything for this cough to stop", "cough", marks=KNOWN_MISS),
        ("nothing like a migraine to start the week", "migraine"),
        ("home with my sick daughter, cartoons all day @ Boise, Idaho", "malaise"),
        ("my nephew gave me the flu", "influenza"),
        ("my mother has pneumonia, they're keeping her in tonight", "pneumonia"),
        ("my cousin has ebola and was taken to the clinic yesterday", "ebola"),
        ("Tested positive for covid on the first day of my holiday", "covid-19"),
        ("I have a fever and all I can do is watch videos", "fever"),
        ("a ver si se me quita esta fiebre de una vez", "fever"),
        ("só queria dormir sem essa dor de cabeça", "headache"),
        ("trois jours que cette fièvre me cloue au lit", "fever"),
    ],
)
def test_indirect_reports_and_those_of_family_are_found(text, concept):
    assert ill([text]) == [(concept,)]


EVERYDAY = [
    "Birthday drinks with my girls @ Fever Lounge",
    "Picked up the cutest boots at Cowgirl Fever today",
    'I\'ve had "Fever" stuck in my head all day',
    "Anthrax were so loud tonight, best gig of the year",
    "Finding parking here is such a headache",
    "this group chat gives me a headache",
    "my stomach hurts from laughing at this",
    "the way they treat their workers makes me sick",
    "Saturday was sick, thanks to everyone who came",
    "he says he loves pineapple pizza, I'm going to throw up",
    "my sneaker addiction is getting expensive",
    "Walking for breast cancer research with my team @ Zilker Park",
    "the dude behind me will not stop coughing",
    "gonna get pneumonia waiting for this bus",
    "Their point guard is out tonight with a stomach bug",
    "I had chickenpox when I was five",
    pytest.param("este profesor me da dolor de cabeza jajaja", marks=KNOWN_MISS),
    "esse filme me deu câncer",
]


@pytest.mark.parametrize("text", EVERYDAY)
def test_everyday_uses_of_health_words_are_no_reports(text):
    assert reports([text]) == []


@pytest.mark.parametrize(
    ("text", "concepts"),
    [
        ("昨日の夜から熱があって咳も止まらない", ("cough", "fever")),
        ("喉が痛くてご飯が食べられない", ("sore throat",)),
        ("朝から頭痛がひどいので休みます", ("headache",)),
        ("娘が下痢と嘔吐でぐったりしている", ("diarrhea", "vomiting")),
        ("腕に発疹が出てかゆい", ("rash",)),
        ("インフルエンザにかかってしまった。つらい", ("influenza",)),
        ("風邪ひいたっぽいから寝る", ("common cold",)),
        ("熱はないけど咳がひどい", ("cough",)),
        ("都内でインフルエンザの患者が増えています", ()),
        ("発熱や咳のある方は入場できません", ()),
        ("インフルエンザの予防接種に行ってきた", ()),
        ("彼には音楽への情熱がある", ()),
        ("頭痛はありません", ()),
    ],
)
def test_japanese(text, concepts):
    assert ill([text]) == [concepts]


def test_the_networks_tanh_is_close_to_the_true_one():
    assert max(abs(_tanh(value) - math.tanh(value)) for value in np.linspace(-20, 20, 801, dtype=np.float32)) < 0.002
