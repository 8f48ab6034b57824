"""`weekcast topics` on simulated posts with three planted themes in two languages."""

import csv
import io
import json
import random
import re
import subprocess
import sys
from collections import Counter

import pytest

from weekcast.connectors.formats.topic_files import read_dictionaries, read_place_figures, read_translations
from weekcast.connectors.formats.topic_model import load_model, topic_labeller
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings.topics import TopicSettings

THEMES = {
    "travel": "flight:vuelo airport:aeropuerto hotel:posada beach:playa luggage:maleta ticket:billete",
    "vaccines": "vaccine:vacuna dose:dosis needle:aguja nurse:enfermera trial:ensayo immunity:inmunidad",
    "insects": "mosquito:zancudo bite:picadura spray:aerosol larvae:larvas puddle:charco repellent:repelente",
}
PAIRS = {theme: [pair.split(":") for pair in words.split()] for theme, words in THEMES.items()}
INSECT_SHARES = {"US": 0.05, "MX": 0.25, "CO": 0.45, "PE": 0.7, "BR": 0.9}
QUICK = ("-k", 3, "--iterations", 100)


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)
    posts, translations = [], []
    for n in range(600):
        region, lang = list(INSECT_SHARES)[n % 5], ("en", "es")[n % 2]
        theme = "insects" if rng.random() < INSECT_SHARES[region] else rng.choice(["travel", "vaccines"])
        english, spanish = zip(*rng.choices(PAIRS[theme], k=5), strict=True)
        texts = {"en": " ".join(english) + " with the @handle", "es": " ".join(spanish) + " con los #etiqueta"}
        time = f"2024-01-{1 + n % 21:02}T12:00:00Z"
        posts.append(
            {"id": str(n), "time": time, "text": texts[lang], "author": f"a{n}", "region": region, "lang": lang}
        )
        translations += [texts] * (n < 100)
    posts += [posts[0] | {"id": f"x{n}", "text": f"my flight with Quixotina {'ab' * (n + 1)}"} for n in range(9)]
    write_lines(tmp_path / "posts.jsonl", ({"type": "post", **post} for post in posts))
    write_lines(tmp_path / "translations.jsonl", translations)
    (tmp_path / "words.txt").write_text("".join(f"{a} {b}\n" for pairs in PAIRS.values() for a, b in pairs))
    return tmp_path


@pytest.fixture
def model(folder, weekcast):
    weekcast("topics", "train", "posts.jsonl", "--translations", "translations.jsonl", *QUICK, "--out", "model.json")
    top = load_model(folder / "model.json").top_words("en")
    names = [f"{n}={theme}" for n, words in enumerate(top, 1) for theme in THEMES if f"{words[0]}:" in THEMES[theme]]
    weekcast("topics", "name", "model.json", *names)
    return folder / "model.json"


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_themes_are_found_in_both_languages(model, weekcast):
    shown = rows(weekcast("topics", "show", model, "--csv", "--words", 6))
    found = {row["name"]: [set(row["en"].split()), set(row["es"].split())] for row in shown}
    assert found == {theme: list(map(set, zip(*pairs, strict=True))) for theme, pairs in PAIRS.items()}
    assert "travel" in weekcast("topics", "show", model).stdout


def test_the_model_names_nobody(model):
    assert not re.search("handle|etiqueta|quixotina|a17", model.read_text(), re.IGNORECASE)


def test_training_ignores_order_repeats_and_deleted_posts(folder, weekcast):
    lines = (folder / "posts.jsonl").read_text().splitlines()
    gone = [json.dumps(json.loads(lines[0]) | {"id": "gone"}), '{"type": "delete", "id": "gone"}', "broken"]
    (folder / "other.jsonl").write_text("\n".join(gone + lines[::-1] + lines[:9]))
    for name in ("posts", "other"):
        weekcast("topics", "train", f"{name}.jsonl", "--dictionary", "en", "es", "words.txt", *QUICK, "--out", name)
    assert (folder / "posts").read_bytes() == (folder / "other").read_bytes()


@pytest.mark.parametrize("alignment", [(), ("--translations", "translations.jsonl")])
def test_alignment_makes_topics_consistent(folder, weekcast, alignment):
    options = ("--dictionary", "en", "es", "words.txt", "--aligned", 0, "--aligned", 100, "-k", 2)
    table = rows(weekcast("topics", "evaluate", "posts.jsonl", *alignment, *options, *QUICK))
    assert [(row["topics"], row["aligned"]) for row in table] == [("2", "0"), ("3", "0"), ("2", "100"), ("3", "100")]
    assert float(table[-1]["mta"]) >= 6 > 3 * float(table[-1]["mta_chance"])


def test_labels_do_not_depend_on_the_batch(model):
    label = topic_labeller(TopicSettings(model))
    texts = ["My FLIGHT to the beach", "la vacuna, otra dosis", "", "un vol", "nothing known", "a mosquito bite"]
    langs = ["en", "es", "en", "fr", "en", "en"]
    expected = [("topic:travel",), ("topic:vaccines",), (), (), (), ("topic:insects",)]
    assert label(texts, langs) == expected
    assert [label([text], [lang])[0] for text, lang in zip(texts, langs, strict=True)] == expected
    assert label([], []) == []


def test_shared_names_merge_and_unnamed_topics_can_be_left_out(model, weekcast):
    weekcast("topics", "name", model, "1=", "2=both", "3=both")
    posts = (["flight", "vaccine", "mosquito"], ["en"] * 3)
    assert Counter(topic_labeller(TopicSettings(model))(*posts)) == {("topic:both",): 2, ("topic:1",): 1}
    assert Counter(topic_labeller(TopicSettings(model, named_only=True))(*posts)) == {("topic:both",): 2, (): 1}


def test_no_model_costs_nothing():
    code = (
        "import sys; from weekcast.connectors.formats.topic_model import *;"
        "assert topic_labeller(TopicSettings()) is None;"
        "assert not {'numpy', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_report_correlates_topics_with_incidence(folder, model, weekcast):
    (folder / "rates.csv").write_text("Rates\n\nCountry;Incidence\nUSA;0,5\nmx;4\nColombia;30\nPE;90\nBrazil;150\n")
    weekcast("topics", "name", model, f"{load_model(model).names.index('travel') + 1}=<b>travel")
    weekcast("topics", "report", model, "posts.jsonl", "--incidence", "rates.csv", "--out", "all.html")
    page = (folder / "all.html").read_text()
    assert re.search(r'>insects</a></th><td class="num">4\d\.\d%</td>\s*<td class="num">1\.00<', page)
    assert "<b>" not in page
    assert "Quixotina" not in page
    by_language = dict(re.findall(r'class="card">([\w ]+)<strong>(\d+)', page))
    assert {"English", "Spanish"} <= by_language.keys() and sum(map(int, by_language.values())) == 609
    subject = ("--match", "MOSQUITO", "--match", "zancudo", "--min-posts", 5)
    weekcast("topics", "report", model, "posts.jsonl", "--incidence", "rates.csv", *subject, "--out", "some.html")
    assert "incidence is <strong>1.00</strong>" in (folder / "some.html").read_text()
    assert 'class="label">Peru</text>' in (folder / "some.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train posts.jsonl --language en,es --out new", "nothing aligns es with en"),
        ("train posts.jsonl --language fr --out new", "too little text in language `fr`"),
        ("train posts.jsonl --language klingon --out new", "not a language code"),
        ("train posts.jsonl --out model.json", "--force"),
        ("train posts.jsonl --out posts.jsonl --force", "would be overwritten"),
        ("train posts.jsonl --out no/model.json", "there is no folder"),
        ("train --translations posts.jsonl --out new", "no text in two languages"),
        ("train posts.jsonl --dictionary en es posts.jsonl --out new", "not a dictionary"),
        ("name model.json 4=far", "there is no topic 4"),
        ("name model.json 1=2", "cannot name a topic"),
        ("name model.json travel", "such as 3=travel"),
        ("show words.txt", "not a model"),
        ("report model.json posts.jsonl --match absent --out page", "none of the 609 posts"),
        ("report model.json posts.jsonl --out model.json", "would be overwritten"),
    ],
)
def test_mistakes_get_a_message(model, weekcast, arguments, message):
    assert message in weekcast("topics", *arguments.split(), exit_code=1).stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"version":1', '"version":2', "version 2"), ("[[0,", "[[3,", "beyond"), ('"alpha":[', '"alpha":[-', "alpha")],
)
def test_a_changed_model_is_refused(model, old, new, message):
    model.write_text(model.read_text().replace(old, new, 1))
    with pytest.raises(WeekcastError, match=message):
        load_model(model)


def test_alignment_files_as_people_save_them(tmp_path):
    path, warnings = tmp_path / "file", []
    path.write_text("My texts\n\nID;English;ES\n1;a fever;una fiebre\n")
    assert read_translations(path, warnings.append) == [{"en": "a fever", "es": "una fiebre"}]
    path.write_text('{"id": "7", "en": "a", "es": "b", "pt": null}\n{"en": \n')
    assert read_translations(path, warnings.append) == [{"en": "a", "es": "b"}]
    assert "line 2" in warnings[0]
    path.write_text("en,note,es\nFever,common,Fiebre\nsore throat,,anginas\n")
    assert read_dictionaries([("en", "es", path)]) == {
        ("en", "es"): {"fever": ["fiebre"]},
        ("es", "en"): {"fiebre": ["fever"]},
    }
    assert read_dictionaries([("es", "en", path)]) == read_dictionaries([("en", "es", path)])
    path.write_text("country,rate\nNA,1\nBR,\nBrazil,2\nBR,3\n")
    with pytest.raises(WeekcastError, match="line 5: a second figure"):
        read_place_figures(path, "rate")


def test_consistency_on_real_translations(shared_data, weekcast):
    data = shared_data / "topics"
    options = ("--translations", data / "parallel.jsonl", "--dictionary", "en", "es", data / "dictionary-en-es.txt")
    (row,) = rows(weekcast("topics", "evaluate", *options, "-k", 50, "--iterations", 100))
    assert float(row["mta_ratio"]) >= 2.9


def test_the_stream_counts_topics_by_week_and_region(folder, model, weekcast):
    (folder / "weekcast.toml").write_text('[topics]\nmodel = "model.json"\n')
    counts = Counter()
    for row in rows(weekcast("counts", "posts.jsonl", "--config", "weekcast.toml")):
        counts[row["region"], row["signal"]] += float(row["count"])
    assert sum(counts["all", f"topic:{theme}"] for theme in THEMES) == counts["all", "all"] == 609
    for region, share in INSECT_SHARES.items():
        assert counts[region, "topic:insects"] / counts[region, "all"] == pytest.approx(share, abs=0.1)
