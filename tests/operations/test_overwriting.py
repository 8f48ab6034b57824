import json
import os

import pytest

from tests.events import official, post, tick
from tests.team import figures, table
from weekcast.operations.overwriting import refuse_overwriting
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings

SETTINGS = 'state = "state"\ninbox = "inbox"\n[text]\nlexicons = ["terms.csv"]\n'
KEPT = ["weekcast.toml", "terms.csv", "inbox/new.csv", "state/state.sqlite", "state/alerts.jsonl"]
WRITERS = {
    "export": ["export", "official", "--out"],
    "backtest": ["backtest", "--official", "official.csv", "--out"],
    "backtest page": ["backtest", "--official", "official.csv", "--report"],
    "keywords": ["keywords", "posts.jsonl", "--seed", "flu", "--until", "2024-W01", "--counts"],
    "syndromes": ["syndromes", "posts.jsonl", "--diagnoses", "official.csv", "--save"],
    "topics": ["topics", "train", "posts.jsonl", "--dictionary", "en", "es", "official.csv", "--force", "--out"],
    "topics page": ["topics", "report", "official.csv", "posts.jsonl", "--out"],
    "report": ["report", "--out"],
}


@pytest.fixture
def folder(team, monkeypatch):
    monkeypatch.chdir(team.folder)
    team.config.write_text(SETTINGS)
    team.save("term,concept,type\nlurgy,fever,symptom\n", "terms.csv")
    team.save(figures(), "inbox/new.csv"), team.save(figures()), team.save(json.dumps(post(1)), "posts.jsonl")
    team.run("run", "-", input="\n".join(map(json.dumps, [official("2024-W01", 3), tick("2024-01-30")])))
    return team.folder


@pytest.mark.parametrize("writer", WRITERS)
def test_no_command_writes_over_inputs_settings_or_state_even_through_a_link(team, folder, writer):
    for name in KEPT + [one for one in WRITERS[writer] if "." in one]:
        before = (folder / name).read_bytes()
        for link in (os.symlink, os.link):
            link(folder / name, folder / "out.html")
            assert "would be overwritten" in team.run(*WRITERS[writer], "out.html", exit_code=1).stderr
            (folder / "out.html").unlink()
        assert (folder / name).read_bytes() == before


def test_any_deployments_own_files_are_safe_but_other_names_in_its_folder_are_free(weekcast, folder):
    for name in ("state.sqlite", "notes.sqlite", "state.sqlite-wal", "cursors/rss.json", "reports/ili_IT/1.json"):
        for writer in (["export", "official", "--state", "state"], ["backtest", "--official", "official.csv"]):
            assert "deployment's state" in weekcast(*writer, "--out", f"state/{name}", exit_code=1).stderr
    weekcast("export", "official", "--state", "state", "--out", "state/official.csv")
    assert "2024-W01" in (folder / "state/official.csv").read_text()


def test_lexicon_run_and_init_keep_their_inputs(team, weekcast, folder):
    team.run("lexicon", "add", "the dreads", "--concept", "fever")
    assert "the dreads" in (folder / "terms.csv").read_text()
    assert "overwritten" in team.run("lexicon", "import", "official.csv", "--to", "official.csv", exit_code=1).stderr
    assert "the run writes" in team.run("run", "state/rejected.jsonl", exit_code=1).stderr
    flags = ("--disease", "flu", "--region", "IT", "--offline", "--config", "state/notes.sqlite")
    assert "overwritten" in weekcast("init", "official.csv", *flags, exit_code=1).stderr
    assert (folder / "official.csv").read_text() == table(figures())


def test_each_of_many_outputs_is_looked_at_once(tmp_path, monkeypatch):
    outputs, looks = [tmp_path / f"{number}.html" for number in range(200)], []
    monkeypatch.setattr(os.path, "realpath", lambda path: looks.append(path) or str(path))
    with pytest.raises(WeekcastError, match=r"7\.html is named twice"):
        refuse_overwriting([*outputs, outputs[7]], Settings())
    assert len(looks) < 3 * len(outputs)
