import pytest

from weekcast.text.medical.terms import LANGUAGES, built_in_terms, notifiable_diseases
from weekcast.text.tagger import Tagger


def concepts(text, lang):
    return [mention.concept for finding in Tagger().tag([text], [lang]).values() for mention in finding.mentions]


def test_every_notifiable_disease_is_named_in_every_language():
    """A concept's own name is the English one."""
    named = {(term.concept, term.language) for term in built_in_terms()}
    assert {(concept, lang) for concept in notifiable_diseases() for lang in LANGUAGES[1:]} <= named


def test_every_name_of_a_notifiable_disease_finds_its_own_concept():
    terms = [term for term in built_in_terms() if term.concept in notifiable_diseases() and term.match != "context"]
    findings = Tagger().tag_news(
        [f"Hospital: {term.phrase}" for term in terms], [term.language or "en" for term in terms]
    )
    found = [{mention.concept for mention in findings[i].mentions} if i in findings else () for i in range(len(terms))]
    assert [(term.phrase, one) for term, one in zip(terms, found, strict=True) if term.concept not in one] == []


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "Hepatitis A, hepatitis B, hep C and hepatitis E", [f"hepatitis {kind}" for kind in "abce"]),
        ("en", "Tularaemia in a hunter", ["tularemia"]),
        ("pt", "casos de hepatite e dengue", ["hepatitis", "dengue"]),
        ("pt", "casos de hepatite E", ["hepatitis e"]),
        ("de", "Masernausbruch in Berlin", ["measles"]),
        ("de", "Das Krankenhaus in Marburg", []),
        ("nl", "Nieuwe cholerauitbraak", ["cholera"]),
        ("ru", "Вспышка сибирской язвы и двое с корью", ["anthrax", "measles"]),
        ("ru", "Растёт число случаев гепатита в стране", ["hepatitis"]),
        ("ru", "Заболел гепатитом В", ["hepatitis b"]),
        ("zh", "也门爆发霍乱疫情", ["cholera"]),
        ("zh", "天花板很高", []),
        ("ja", "コンゴでエボラ出血熱が発生", ["ebola"]),
        ("ja", "Ａ型肝炎とﾃﾞﾝｸﾞ熱とインフルエンザワクチン", ["hepatitis a", "dengue", "influenza"]),
        ("ja", "ブダペストのインフルエンサー", []),
        ("ja", "蕁麻疹が出た", ["hives"]),
        ("ar", "وفيات بالكوليرا والحصبة في اليمن", ["cholera", "measles"]),
        ("tr", "Kızamıktan ve kuş gribine karşı uyarı, Ebola'ya dikkat", ["measles", "avian influenza", "ebola"]),
        ("id", "Kasus demam berdarah naik", ["dengue"]),
        ("hi", "हैजे और डेंगू के मामले", ["cholera", "dengue"]),
        ("hi", "हज यात्रा और नया पलंग", []),
    ],
)
def test_names_are_found_as_each_language_writes_them(lang, text, expected):
    assert concepts(text, lang) == expected
