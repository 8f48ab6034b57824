"""Each paper's model, through `backtest` and in the stream."""

import csv
import json

import numpy as np
import pytest

from weekcast.schemas.weeks import Calendar

WEEKS = range(Calendar.ISO.parse("2015-W01"), Calendar.ISO.parse("2016-W30"))
FIGURES = dict(zip(WEEKS, (3 + 2 * np.sin(np.arange(len(WEEKS)) / 3.3)).tolist(), strict=True))
label = Calendar.ISO.label


def articles(week):
    """Simulated: more articles name the keyword in the week before a rise."""
    return 3 if FIGURES.get(week + 1, 0) > FIGURES[week] else 1


def backtest(weekcast, folder, model, *options, weeks=WEEKS, exit_code=0):
    rows = "".join(f"{label(week)},{round(100 * FIGURES[week])},{articles(week)}\n" for week in weeks)
    (folder / "signals.csv").write_text("week,fever,keyword:flu\n" + rows)
    (folder / "official.csv").write_text("week,value\n" + "".join(f"{label(w)},{FIGURES[w]}\n" for w in weeks))
    files = "--signals", folder / "signals.csv", "--official", folder / "official.csv", "--out", folder / "out.csv"
    return weekcast("backtest", *files, "--delay", 1, "--model", model, *options, exit_code=exit_code)


@pytest.mark.parametrize(
    ("model", "shown"),
    [("lasso", "signals have a weight"), ("pls-svr", "after the cap"), ("news-svm", "usual direction")],
)
def test_a_backtest_shows_what_was_learned(weekcast, tmp_path, model, shown):
    assert shown in backtest(weekcast, tmp_path, model, "--score-from", "2016-W15").stdout
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert len(rows) == 15
    assert max(abs(float(row["estimate"]) - FIGURES[Calendar.ISO.parse(row["week"])]) for row in rows) < 0.5


@pytest.mark.parametrize("model", ["lasso", "pls-svr", "news-svm"])
def test_too_little_history_says_how_much_is_needed(weekcast, tmp_path, model):
    problem = backtest(weekcast, tmp_path, model, weeks=WEEKS[:15], exit_code=1).stderr
    assert f"{model} needs" in problem and "and has 1" in problem


def test_news_events_drive_news_svm_in_the_stream(weekcast, tmp_path):
    events = []
    for week in WEEKS:
        time = Calendar.ISO.start(week) + 60
        texts = (["Flu closes schools"] * articles(week) + ["Flu in Chile"] * 4)[:5]
        events += [{"type": "news", "id": f"{week}/{n}", "time": time, "text": text} for n, text in enumerate(texts)]
        if week - 1 in FIGURES:
            figure = {"week": label(week - 1), "value": FIGURES[week - 1], "issued": time}
            events.append({"type": "official", "target": "ili", "region": "US"} | figure)
    (tmp_path / "events").write_text("".join(json.dumps(event) + "\n" for event in events))
    (tmp_path / "s.toml").write_text(
        '[news]\nkeywords = ["flu"]\nhemisphere = "north"\n'
        '[[targets]]\nname = "ili"\nmodel = "news-svm"\nsignal_regions = ["all"]\n'
    )
    weekcast("run", tmp_path / "events", "--config", tmp_path / "s.toml", "--out", tmp_path / "out", "--final")
    nowcasts = map(json.loads, (tmp_path / "out/nowcasts.jsonl").read_text().splitlines())
    first = {one["week"]: one for one in reversed(list(nowcasts)) if one["horizon"] == 0 and one["complete"]}
    for week in WEEKS[-20:]:
        nowcast = first[label(week)]
        assert nowcast["model"] == "news-svm"
        assert (nowcast["estimate"] > FIGURES[week - 1]) == (FIGURES[week] > FIGURES[week - 1])
