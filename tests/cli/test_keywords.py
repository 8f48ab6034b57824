import json
import random
import sys
from importlib.util import find_spec

import pytest

FLU = ["influenza", "h1n1", "h3n2", "h5n1"]
needs_gensim = pytest.mark.skipif(not find_spec("gensim"), reason="gensim has no release for this Python")


def article(number, text, day):
    return json.dumps({"type": "news", "id": str(number), "time": f"2020-01-{day:02}", "text": text}) + "\n"


@pytest.fixture
def lines():
    """Simulated: the flu words share their surroundings in the first week, and `newflu` joins them in the third."""
    pick = random.Random(0)
    themes = [(FLU, "cough fever ward strain winter"), (["flood", "storm", "gale"], "river dam rain coast wind")]

    def text(subjects, around):
        return " ".join(f"{pick.choice(subjects)} {' '.join(pick.sample(around.split(), 5))}" for _ in range(8))

    early = [article(number, text(*themes[number % 2]), 2) for number in range(200)]
    return [*early, *(article(f"late {n}", text(["newflu"], themes[0][1]), 15) for n in range(20))]


@needs_gensim
def test_words_come_only_from_before_the_cut_off_in_any_order(weekcast, tmp_path, lines):
    (tmp_path / "all").write_text("".join(lines + lines[:9]))
    (tmp_path / "early").write_text("".join(lines[199::-1]))
    options = "--seed", "Influenza", "--nearest", 8, "--exclude", "avian, H5*"
    printed = weekcast("keywords", tmp_path / "all", *options, "--until", "2020-W01").stdout
    assert printed == weekcast("keywords", tmp_path / "early", *options).stdout
    words = {line.split(",")[0] for line in printed.splitlines()[1:]}
    assert words == {"influenza", "h1n1", "h3n2", "cough", "fever", "ward", "strain", "winter"}


def test_weekly_counts_of_the_settings_keywords(weekcast, tmp_path):
    texts = [(1, "Flu, more flu in Italy", 1), (1, "Flu", 1), (2, "Flu in Chile", 2), (3, "H1N1 flu", 15)]
    (tmp_path / "news").write_text("".join(article(*text) for text in texts))
    (tmp_path / "s.toml").write_text('[news]\nkeywords = ["flu", "H1N1"]\nhemisphere = "north"\n')
    weekcast("keywords", tmp_path / "news", "--config", tmp_path / "s.toml", "--counts", tmp_path / "counts.csv")
    expected = "week,keyword:flu,keyword:h1n1\n2020-W01,1,0\n2020-W02,0,0\n2020-W03,1,1\n"
    assert (tmp_path / "counts.csv").read_text() == expected


def test_without_gensim_the_message_says_what_to_do(weekcast, tmp_path, lines, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    (tmp_path / "news").write_text("".join(lines))
    assert "use Python 3.11 to 3.13" in weekcast("keywords", tmp_path / "news", "--seed", "h1n1", exit_code=1).stderr


@needs_gensim
def test_mistakes_are_explained(weekcast, tmp_path, lines):
    (tmp_path / "news").write_text("".join(lines))

    def problem(*options, exit_code=1):
        return weekcast("keywords", tmp_path / "news", *options, exit_code=exit_code).stderr

    assert "used 0 times in the 220 articles, and needs 5; did you mean influenza" in problem("--seed", "influensa")
    assert "is from 2019-W01 or before" in problem("--seed", "h1n1", "--until", "2019-W01")
    assert "needs --until" in problem("--seed", "h1n1", "--counts", tmp_path / "c.csv", exit_code=2)
    assert "would be overwritten" in problem(
        "--seed", "h1n1", "--until", "2020-W01", "--counts", tmp_path / "news", exit_code=1
    )
