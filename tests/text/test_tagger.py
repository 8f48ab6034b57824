import pytest
from hypothesis import given
from hypothesis import strategies as st

from weekcast.text import tagger as tagger_module
from weekcast.text.medical.lexicon import term_keys
from weekcast.text.medical.terms import MAIN_LANGUAGES, built_in_terms
from weekcast.text.tagger import Tagger

TAGGER = Tagger()


def finding(text, lang="en"):
    return TAGGER.tag([text], [lang]).get(0)


def found(text, lang="en"):
    """Each mention's wording and concept."""
    result = finding(text, lang)
    return [(text[mention.start : mention.end], mention.concept) for mention in result.mentions] if result else []


@pytest.mark.parametrize(
    ("text", "lang", "wording", "concept"),
    [
        ("kept throwing up all night", "en", "throwing up", "vomiting"),
        ("con VÓMITOS", "es", "VÓMITOS", "vomiting"),
        ("dores de cabeca", "pt", "dores de cabeca", "headache"),
        ("contro l'influenza", "it", "influenza", "influenza"),
        ("so much vomitting", "en", "vomitting", "vomiting"),
        ("feverrrr", "en", "feverrrr", "fever"),
        ("#SoreThroat", "en", "SoreThroat", "sore throat"),
        ("#sorethroat", "en", "sorethroat", "sore throat"),
        ("#stopdengue", "en", "dengue", "dengue"),
        ("😷 İİ ß COVID19", "en", "COVID19", "covid-19"),
        ("fie\N{COMBINING GRAVE ACCENT}vre!", "fr", "fie\N{COMBINING GRAVE ACCENT}vre", "fever"),
        ("𝐟𝐞𝐯𝐞𝐫", "en", "𝐟𝐞𝐯𝐞𝐫", "fever"),
        ("مرض covid جديد \ud83d", "ar", "covid", "covid-19"),
        ("COVID感染", "ja", "COVID", "covid-19"),
        ("fiebre", "sw", "fiebre", "fever"),
        ("I caught a cold", "en", "cold", "common cold"),
        ("casos de gripe aviar", "es", "gripe aviar", "avian influenza"),
        ("Ich habe einen steifen Nacken", "de", "steifen Nacken", "stiff neck"),
        ("my neck is really stiff", "en", "neck is really stiff", "stiff neck"),
        ("me duele un poco la garganta", "es", "duele un poco la garganta", "sore throat"),
        ("mein Bauch tut so weh", "de", "Bauch tut so weh", "abdominal pain"),
        ("starker Schuettelfrost", "de", "Schuettelfrost", "chills"),
        ("took Tylenol", "en", "Tylenol", "paracetamol"),
        ("on zorbafloxacin", "en", "zorbafloxacin", "antibiotic"),
        ("it is dacryoadenitis", "en", "dacryoadenitis", "inflammation"),
    ],
)
def test_wording_maps_to_one_concept_with_offsets_into_the_original(text, lang, wording, concept):
    assert found(text, lang) == [(wording, concept)]


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("I've got Bieber fever", "en"),
        ("the town has Taylor Swift fever", "en"),
        ("#OscarFever", "en"),
        ("I'm so sick of this", "en"),
        ("I have a cold beer", "en"),
        ("so tired, and it's cold", "en"),
        ("my eyes are on the red dress", "en"),
        ("it hit my neck. Stiff competition", "en"),
        ("my throat doesn't hurt", "en"),
        ("my only gripe", "en"),
        ("j'ai du pain", "fr"),
        ("la fiebre del oro", "es"),
        ("una adición de nostalgia", "es"),
        ("new singles, new clothing", "en"),
        ("https://x.example/fever?flu=1 cdc.gov/flu www.fever.es fever@x.org", "en"),
        ("@fever RT@flu_news @my.flu.bsky.social @cough@flu.example", "en"),
        ("", "und"),
        ("😷🤒", "und"),
    ],
)
def test_nothing_is_found_in_figures_of_speech_other_languages_words_links_or_handles(text, lang):
    assert finding(text, lang) is None


def test_a_phrase_does_not_run_across_punctuation():
    assert found("I am sore. Throat singing is hard, says my doctor") == [("sore", "pain")]


@pytest.mark.parametrize(
    ("text", "lang", "expected"),
    [
        ("dolor de cabeza y garganta", "es", [("dolor de cabeza", "headache"), ("garganta", "sore throat")]),
        ("Kopf- und Gliederschmerzen", "de", [("Kopf", "headache"), ("Gliederschmerzen", "muscle pain")]),
        ("muscle and joint pain", "en", [("muscle", "muscle pain"), ("joint pain", "joint pain")]),
    ],
)
def test_two_symptoms_may_share_a_word(text, lang, expected):
    assert found(text, lang) == expected


def test_every_loose_term_finds_its_concept():
    terms = [term for term in built_in_terms() if term.loose and term.match != "context"]
    findings = TAGGER.tag([term.text for term in terms], [term.language for term in terms])
    assert [[m.concept for m in findings[n].mentions] for n in range(len(terms))] == [[t.concept] for t in terms]


def test_ambiguous_terms_need_their_context():
    assert found("doctor, I am tired") == [("tired", "fatigue")]
    assert found("a fever makes me angry") == [("fever", "fever")]
    assert found("prednisone makes me angry") == [("prednisone", "prednisone"), ("angry", "mood swings")]
    assert found("diagnosed with MS") == [("MS", "multiple sclerosis")]
    assert found("diagnosed in 20 ms") == []


def test_the_crf_finds_unlisted_diseases_without_making_concepts_of_them():
    ((wording, concept),) = found("A mi vecino le diagnosticaron síndrome de Zorbalán y sigue en casa", "es")
    assert (wording, concept) == ("síndrome de Zorbalán", "other disease")


def test_the_crf_lengthens_a_match():
    assert found("la artritis séptica es una urgencia", "es") == [("artritis séptica", "arthritis")]


@pytest.mark.parametrize(
    ("text", "lang", "negated"),
    [
        ("I don't have a fever or a cough", "en", [True, True]),
        ("No fever, cough or rash", "en", [True, True, True]),
        ("no fever, just a cough", "en", [True, False]),
        ("no fever but a bad cough", "en", [True, False]),
        ("no fever I have a cough", "en", [True, False]),
        ("No. Fever again", "en", [False]),
        ("I can't stop coughing", "en", [False]),
        ("never had a headache this bad", "en", [False]),
        ("I hope it's not the flu", "en", [False]),
        ("my covid test came back negative", "en", [True]),
        ("sin fiebre ni tos", "es", [True, True]),
        ("no tengo fiebre, tos ni mocos", "es", [True, True, True]),
        ("I don't have a bad cough", "en", [True]),
        ("no se me quita la fiebre", "es", [False]),
        ("não estou com febre", "pt", [True]),
        ("pensando no resfriado", "pt", [False]),
        ("je n'ai pas de fièvre", "fr", [True]),
        ("ich habe kein Fieber", "de", [True]),
        ("non ho la febbre", "it", [True]),
        ("ik heb geen koorts", "nl", [True]),
    ],
)
def test_negation(text, lang, negated):
    assert [mention.negated for mention in finding(text, lang).mentions] == negated


@pytest.mark.parametrize(
    ("text", "lang", "ill"),
    [
        ("woke up with a fever and a weird rash", "en", ("fever", "rash")),
        ("I have no fever but a terrible cough, took ibuprofen", "en", ("cough",)),
        ("I have a cough, scared of covid", "en", ("cough",)),
        ("my kid has had diarrhea for 2 days", "en", ("diarrhea",)),
        ("my fever shot up last night", "en", ("fever",)),
        ("tengo fiebre y tos", "es", ("cough", "fever")),
        ("tô com dengue", "pt", ("dengue",)),
        ("estou com dor no corpo e febre", "pt", ("fever", "muscle pain")),
        ("j'ai de la fièvre", "fr", ("fever",)),
        ("Ich hab seit gestern Husten", "de", ("cough",)),
        ("ho la febbre a 39", "it", ("fever",)),
        ("ik heb koorts", "nl", ("fever",)),
        ("Woke up with a sore throat so I'm getting a covid test", "en", ("sore throat",)),
        ("I had my first haircut since covid", "en", ()),
        ("I have covid hair", "en", ()),
        ("Singer Tests Positive For COVID-19 https://x.example/a", "en", ()),
        ("If I have a fever I will stay home", "en", ()),
        ("Flu cases rise in Ohio", "en", ()),
        ("Got my flu shot today", "en", ()),
        ("I don't have the flu", "en", ()),
        ("I'm so scared of getting dengue", "en", ()),
        ("Sunset at the beach #covid", "en", ()),
        ("me vacuné contra la gripe", "es", ()),
        ("Casos de dengue sobem 30% em São Paulo", "pt", ()),
        ("La grippe arrive en France", "fr", ()),
    ],
)
def test_illness_reports(text, lang, ill):
    result = finding(text, lang)
    assert (result.illness_report, result.ill) == (bool(ill), ill)


@pytest.mark.parametrize("separator", [" ", ", ", ". "])
@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("I have a stiff neck", "en"),
        ("my throat hurts", "en"),
        ("me duele la cabeza", "es"),
        ("estou com tosse", "pt"),
        ("j'ai de la fièvre", "fr"),
        ("Ich habe einen steifen Nacken", "de"),
        ("ho la tosse", "it"),
        ("ik heb koorts", "nl"),
    ],
)
def test_a_plain_report_stays_one_whatever_follows(text, lang, separator):
    chatter = "lol the government says people should worry, read the news https://x.example/a " * 3
    assert finding(text + separator + chatter, lang).illness_report


def test_news_has_mentions_but_no_reports():
    (result,) = TAGGER.tag_news(["I have a fever"], ["en"]).values()
    assert ([mention.concept for mention in result.mentions], result.illness_report) == (["fever"], False)


@pytest.mark.parametrize(
    "unit", ["no fever, ", "a.", "#a", "@a", "x'", "tos y cáncer de ", "\N{COMBINING ACUTE ACCENT}"]
)
def test_a_very_long_text_is_read_to_its_end(unit):
    text = unit * (100_000 // len(unit)) + " . dengue"
    assert found(text, "es")[-1] == ("dengue", "dengue")


PIECES = "I have no or not fever sore throat tengo sin tos cáncer de síndrome TB flu shot Swift scared http://x.co/ 19"
pieces = st.sampled_from([*PIECES.split(), *" \n.,#@'_-😷\ud800"]) | st.text(max_size=3)
texts = st.builds(str.join, st.sampled_from(["", " ", " "]), st.lists(pieces, max_size=12))
posts = st.lists(st.tuples(texts, st.sampled_from(["en", "es", "pt", "ja"])), max_size=12)


@given(posts)
def test_a_result_does_not_depend_on_the_batch(batch):
    alone = {index: result for index, post in enumerate(batch) if (result := finding(*post))}
    assert TAGGER.tag([text for text, _ in batch], [lang for _, lang in batch]) == alone


@given(texts, st.sampled_from(["en", "es"]))
def test_mentions_are_ordered_disjoint_and_inside_the_text(text, lang):
    text = f"dengue. {text}"
    edges = [edge for mention in finding(text, lang).mentions for edge in (mention.start, mention.end)]
    assert edges == sorted(edges)
    assert edges[0] == 0
    assert edges[-1] <= len(text)


def test_a_batch_worked_in_parts_keeps_its_indexes(monkeypatch):
    batch = ["hello", "I have a fever", "", "tengo tos"] * 5, ["en", "en", "und", "es"] * 5
    whole = TAGGER.tag(*batch)
    monkeypatch.setattr(tagger_module, "_CHUNK_CHARS", 12)
    assert TAGGER.tag(*batch) == whole
    assert list(whole) == list(range(1, 20, 2))


def test_concept_names_can_be_signal_names():
    types = {(term.concept, term.type) for term in built_in_terms() if term.concept}
    names = [name for name, _ in types]
    assert len(names) == len(set(names))
    assert [name for name in names if name == "all" or ":" in name or name != name.lower()] == []


def test_no_written_term_is_hidden_by_another():
    terms = [
        term for term in built_in_terms() if term.match not in ("topic", "linking") and not term.text.startswith("*")
    ]
    meanings = {}
    keys = term_keys([term.phrase for term in terms]).tolist()
    assert all(keys)
    hidden = [
        (term.phrase, term.concept, meanings[key])
        for key, term in zip(keys, terms, strict=True)
        if meanings.setdefault(key, term.concept) != term.concept
    ]
    assert hidden == []


@pytest.mark.parametrize("concept", ["fever", "cough", "headache", "vomiting", "diarrhea", "rash", "influenza"])
def test_the_main_syndromes_have_terms_in_every_language(concept):
    assert {term.language for term in built_in_terms() if term.concept == concept} >= set(MAIN_LANGUAGES)
