import csv
import gzip
import io
from pathlib import Path

import pytest

from weekcast.connectors.formats.lexicons import load_tagger
from weekcast.schemas.errors import WeekcastError

OBO = """format-version: 1.2

[Term]
id: DOID:1
name: Sweating sickness ! a comment
synonym: "sudor anglicus" EXACT []
synonym: "SWS" EXACT OMO:0003012 []
synonym: "picardy sweat" RELATED []

[Term]
id: DOID:2
name: Grippal infection
synonym: "influenza" EXACT []

[Term]
id: DOID:3
name: obsolete marthambles
is_obsolete: true

[Typedef]
id: part_of
name: hockogrockle
"""
DRUGBANK = """DrugBank ID,Accession Numbers,Common name,CAS,UNII,Synonyms,Standard InChI Key
DB1,,Zorbatex,,,"Zorbatexo | (2S)-2,3-zorbanoic acid",
DB2,,Water,,,Spider web,
"""


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("WEEKCAST_CONFIG", raising=False)


def write(name, text):
    Path(name).write_text(text, "utf-8")
    return name


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def saved():
    return {row["term"]: (row["concept"], row["type"], row["match"]) for row in rows(Path("lexicon.csv").read_text())}


def concepts(*texts):
    findings = load_tagger([Path("lexicon.csv")]).tag(texts, ["en"] * len(texts))
    return [[m.concept for m in findings[n].mentions] if n in findings else [] for n in range(len(texts))]


def write_umls(names, types):
    atoms = (
        f"{c}|{lang}|{status}|L1|PF|S1|Y|A1||||SRC|PT|1|{text}|0|{off}||\n" for c, lang, status, text, off in names
    )
    write("MRSTY.RRF", "".join(f"{concept}|{kind}|A1|Name|AT1||\n" for concept, kind in types))
    return write("MRCONSO.RRF", "".join(atoms))


def test_show_lists_concepts_and_finds_one_by_any_term(weekcast):
    assert "fever" in [row["concept"] for row in rows(weekcast("lexicon", "show", "--type", "symptom").stdout)]
    terms = rows(weekcast("lexicon", "show", "Throwing", "up").stdout)
    assert {row["concept"] for row in terms} == {"vomiting"}
    assert "vómito" in [row["term"] for row in terms]
    assert "no concept or term" in weekcast("lexicon", "show", "zzzz", exit_code=1).stderr


def test_search_ignores_case_and_accents(weekcast):
    terms = [row["term"] for row in rows(weekcast("lexicon", "search", "FIEVRE").stdout)]
    assert terms[0] == "fièvre"
    assert "fièvre jaune" in terms


def test_added_terms_are_tagged_and_can_hide_built_in_ones(weekcast):
    weekcast("lexicon", "add", "the lurgy", "発熱", "--concept", "Flu")
    weekcast("lexicon", "add", "Marthamble", "--type", "disease")
    weekcast("lexicon", "add", "fever fc", "--match", "never")
    texts = ("got The Lurgy", "今日は発熱です", "marthambles!", "go fever FC", "fever")
    assert concepts(*texts) == [["influenza"], ["influenza"], ["marthamble"], [], ["fever"]]


def test_add_writes_to_the_configured_file_and_keeps_its_other_columns(weekcast):
    write("mine.csv", "Our terms\n\nNote;Concept;Term\nfrom the clinic;fever;hot head\nold;cough;lurgy\n")
    config = write("weekcast.toml", '[text]\nlexicons = ["mine.csv"]\n')
    weekcast("lexicon", "add", "Lurgy", "--concept", "rash", "--config", config)
    kept = [(row["Note"], row["Term"], row["Concept"]) for row in rows(Path("mine.csv").read_text())]
    assert kept == [("from the clinic", "hot head", "fever"), ("", "lurgy", "rash")]
    assert "hot head" in weekcast("lexicon", "show", "fever", "--config", config).stdout


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("lurgy,lurgy,,,", "needs a type"),
        ("lurgy,fever,drug,,", "is a symptom, not a drug"),
        ("lurgy,All,symptom,,", "cannot be named `all`"),
        ("lurgy,fever:ill,symptom,,", "hold a colon"),
        ("@lurgy,fever,,,", "a link or a handle"),
        (",fever,,,", "the term is empty"),
        ("lurgy,fever,,,sometimes", "the match `sometimes`"),
        ("lurgy,fever,,sw,language", "can be confined to one of"),
        ("a " * 30 + ",fever,,,", "over the limit"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(row, problem):
    write("lexicon.csv", f"term,concept,type,language,match\nhot head,fever,,,\n{row}\n")
    with pytest.raises(WeekcastError, match=f"lexicon.csv, line 3: .*{problem}"):
        load_tagger([Path("lexicon.csv")])


def test_obo_import_takes_exact_synonyms_and_joins_known_concepts(weekcast):
    weekcast("lexicon", "import", write("d.obo", OBO))
    assert saved() == {
        "sweating sickness": ("sweating sickness", "disease", "context"),
        "sudor anglicus": ("sweating sickness", "disease", "always"),
        "SWS": ("sweating sickness", "disease", "context"),
        "grippal infection": ("influenza", "disease", "always"),
    }
    assert concepts("Sudor anglicus", "SWS") == [["sweating sickness"], []]
    assert "nothing to add" in weekcast("lexicon", "import", "d.obo").stderr


def test_an_import_takes_no_posts_out_of_a_known_series(weekcast):
    def ontology(prefix, *names):
        terms = (f"[Term]\nid: {prefix}:{number}\nname: {name}\n" for number, name in enumerate(names))
        return write(f"{prefix}.obo", "\n".join(["format-version: 1.2\n", *terms]))

    symptoms = ontology("SYMP", "high fever", "zorbic cough at night", "mild bronchitis", "zorbic pain")
    weekcast("lexicon", "import", symptoms, ontology("DOID", "severe malaria", "zorbic fever"))
    texts = ("high fever", "zorbic cough at night", "mild bronchitis", "severe malaria")
    found = concepts(*(f"I am ill with {text}" for text in texts))
    assert [names[-1] for names in found] == ["fever", "cough", "bronchitis", "malaria"]
    assert concepts("zorbic pain", "zorbic fever") == [["zorbic pain"], ["zorbic fever"]]


def test_an_unknown_ontology_needs_a_type(weekcast):
    path = write("x.obo", OBO.replace("DOID", "XYZ"))
    assert "--type" in weekcast("lexicon", "import", path, exit_code=1).stderr
    weekcast("lexicon", "import", path, "--type", "symptom")
    assert saved()["sudor anglicus"][1] == "symptom"


def test_drugbank_import_leaves_out_formulae_and_restricts_everyday_words(weekcast):
    Path("drugs.csv.gz").write_bytes(gzip.compress(DRUGBANK.encode()))
    weekcast("lexicon", "import", "drugs.csv.gz")
    assert set(saved()) == {"zorbatex", "zorbatexo", "spider web"}
    assert concepts("Zorbatexo with water", "a spider web") == [["zorbatex"], []]


UMLS_NAMES = [
    ("C0000001", "ENG", "S", "Glimpox", "N"),
    ("C0000001", "ENG", "P", "Small blorp (disorder)", "N"),
    ("C0000002", "SPA", "P", "blorpa grande", "N"),
    ("C0000002", "ENG", "P", "Great blorp", "N"),
    ("C0000002", "ENG", "S", "Glimpox", "N"),
    ("C0000002", "ENG", "S", "Olden blorp", "O"),
    ("C0000003", "ENG", "P", "Blorpex", "N"),
    ("C0000003", "ENG", "S", "Glimpox", "N"),
    ("C0000004", "ENG", "P", "Blorp valley", "N"),
]
UMLS_TYPES = [("C0000001", "T047"), ("C0000002", "T047"), ("C0000003", "T121"), ("C0000004", "T083")]


def test_umls_import_prefers_the_concept_with_most_terms(weekcast):
    weekcast("lexicon", "import", write_umls(UMLS_NAMES, UMLS_TYPES))
    assert {term: concept for term, (concept, _, _) in saved().items()} == {
        "glimpox": "great blorp",
        "great blorp": "great blorp",
        "blorpa grande": "great blorp",
        "small blorp": "small blorp",
        "blorpex": "blorpex",
    }


def test_seen_terms_map_by_type_and_unmapped_ones_are_their_own_concepts(weekcast):
    seen = write(
        "seen.csv", "term,type,count\nglimpox,drug,9\nblorpex,drug,2\ngreat blorp,symptom,4\nsnarfle,symptom,1\n"
    )
    weekcast("lexicon", "import", "--terms", seen, write_umls(UMLS_NAMES, UMLS_TYPES), "MRSTY.RRF")
    assert saved() == {
        "glimpox": ("glimpox", "drug", "always"),
        "blorpex": ("glimpox", "drug", "always"),
        "great blorp": ("great blorp", "symptom", "always"),
        "snarfle": ("snarfle", "symptom", "always"),
    }


def test_unusable_vocabularies_get_a_message_and_write_nothing(weekcast):
    def refusal(path):
        return weekcast("lexicon", "import", path, exit_code=1).stderr

    assert "not an OBO file" in refusal(write("notes.txt", "hello"))
    names = Path(write_umls(UMLS_NAMES, UMLS_TYPES))
    assert "give MRCONSO.RRF too" in refusal("MRSTY.RRF")
    names.write_text(names.read_text()[:-20])
    assert "MRCONSO.RRF, line 9" in refusal(names)
    Path("MRSTY.RRF").unlink()
    assert "give MRSTY.RRF" in refusal(names)
    assert not Path("lexicon.csv").exists()
