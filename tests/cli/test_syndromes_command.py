import csv
import io

import pytest

from benchmarks.latent_diseases import write_cohort
from weekcast.connectors.formats.known_illness import load_known
from weekcast.schemas.errors import WeekcastError


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    return write_cohort(tmp_path_factory.mktemp("cohort"), authors=40, seed=1)


def test_it_scores_later_diagnoses_and_saves_clusters_that_name_no_one(weekcast, cohort, tmp_path):
    posts, diagnoses = cohort
    result = weekcast("syndromes", posts, "--diagnoses", diagnoses, "--hidden", 2, "--save", tmp_path / "known.json")
    (row,) = csv.DictReader(io.StringIO(result.stdout))
    precision, recall = float(row["precision"]), float(row["recall"])
    assert row["diagnosis"] == "influenza"
    assert precision > 0.8
    assert float(row["f1"]) == pytest.approx(2 * precision * recall / (precision + recall), abs=0.002)
    known = load_known(tmp_path / "known.json")
    assert (list(known.clusters), len(known.hidden_expressions)) == (["influenza", "no disease"], 2)
    assert "student" not in result.output + (tmp_path / "known.json").read_text()


@pytest.mark.parametrize(
    ("when", "flags", "learned"),
    [("date\nx,flu,2022-01-15", (), "2022-W"), ("week\nx,flu,2022-W02", ("--period", "month"), "2022-06")],
)
def test_diagnoses_may_have_dates_or_weeks(weekcast, cohort, tmp_path, when, flags, learned):
    own = '{"type": "post", "id": "x", "author": "x", "time": "2022-01-12", "text": "I have a fever"}'
    (tmp_path / "own.csv").write_text(f"author,diagnosis,{when}\n")
    result = weekcast("syndromes", cohort[0], "-", "--diagnoses", tmp_path / "own.csv", *flags, input=own)
    assert f"Learned up to {learned}" in result.stderr


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("author,month\na,2022-01", "no column is headed `diagnosis`"),
        ("author,month,diagnosis\na,soon,flu", "line 2"),
        ("author,month,diagnosis\nstranger,2022-01,flu", "spelled the same"),
    ],
)
def test_a_bad_table_gets_a_message(weekcast, cohort, tmp_path, table, message):
    (tmp_path / "bad.csv").write_text(table)
    assert message in weekcast("syndromes", cohort[0], "--diagnoses", tmp_path / "bad.csv", exit_code=1).stderr


def test_a_file_of_another_version_is_refused(tmp_path):
    (tmp_path / "known.json").write_text('{"version": 2}')
    with pytest.raises(WeekcastError, match="version"):
        load_known(tmp_path / "known.json")


def test_saving_does_not_overwrite_the_diagnoses(weekcast, tmp_path):
    (path := tmp_path / "diagnoses.csv").write_text(table := "author,date,diagnosis\na,2024-01-03,flu\n")
    refusal = weekcast("syndromes", "-", "--diagnoses", path, "--save", path, exit_code=1).stderr
    assert "would be overwritten" in refusal and path.read_text() == table
