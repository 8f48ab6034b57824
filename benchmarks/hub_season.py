"""Enter a past FluSight season and score it, in CPU seconds beside the backtest and beside scripts that do the same.

    python -m benchmarks.hub_season [DATA]

DATA is the folder of evaluation data (docs/data.md). The hub that is scored is simulated: 40 models, each of which is
weekcast's own files with its quantiles scaled.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

MODELS, TARGET = 40, "wk inc flu hosp"
WEEKCAST = Path(sys.executable).with_name("weekcast")
# Each gives only the mean WIS of each model: no parts, logs, coverage, relative skill or checks.
PEERS = {
    "pandas and scoringrules": """
import sys, pathlib, pandas as pd, scoringrules as sr
files = pathlib.Path(sys.argv[1]).glob("model-output/*/*.csv")
rows = pd.concat(pd.read_csv(f, dtype={"location": str, "output_type_id": str}).assign(m=f.parent.name) for f in files)
rows = rows[rows.output_type == "quantile"].astype({"output_type_id": float})
wide = rows.pivot(index=["m", "location", "target_end_date", "horizon"], columns="output_type_id", values="value")
final = pd.read_csv(sys.argv[2], dtype={"location": str}).set_index(["location", "target_end_date"]).value
truth = final.reindex(wide.index.droplevel(["m", "horizon"])).to_numpy()
wis = sr.crps_quantile(truth, wide.to_numpy(), wide.columns.to_numpy(), backend="numpy")
print(pd.Series(wis, wide.index).groupby("m").mean().min())
""",
    "Polars and scoringrules": """
import sys, numpy as np, polars as pl, scoringrules as sr
kinds = {"location": pl.String, "output_type_id": pl.String, "value": pl.Float64}
rows = pl.scan_csv(f"{sys.argv[1]}/model-output/*/*.csv", schema_overrides=kinds, include_file_paths="file")
rows = rows.filter(output_type="quantile").collect()
wide = rows.pivot("output_type_id", index=["file", "location", "target_end_date"], values="value")
levels = wide.columns[3:]
wide = wide.join(pl.read_csv(sys.argv[2], schema_overrides={"location": pl.String}), ["location", "target_end_date"])
wis = sr.crps_quantile(wide["value"].to_numpy(), wide[levels].to_numpy(), np.array(levels, float), backend="numpy")
print(wide.with_columns(wis=wis).group_by(pl.col("file").str.slice(-11)).agg(pl.mean("wis"))["wis"].min())
""",
}


def timed(name: str, *command: object) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"{name}: {seconds:.1f} CPU s", flush=True)
    return seconds


def enter(data: Path, work: Path) -> None:
    """Write every round, and compare the WIS of the files with that of the backtest, on the contest's tasks."""
    contest = data / "contests/flu-us-2024"
    case = json.loads((contest / "case.json").read_text())
    figures = ("--official", contest / "official.csv.gz", "--target", case["target"])
    rounds = ("--horizons", "--calendar", "mmwr", "--score-from", case["first_round"])
    backtest = timed("backtest", WEEKCAST, "backtest", *figures, *rounds, "-o", work / "backtest.csv")
    entry = ("--hub-target", TARGET, "--model-id", "team-m00", "--no-metadata", "--from", "2024-11-23", "-o", work)
    hub = timed("hub", WEEKCAST, "hub", data / "formats/hubverse/flusight", *figures, *entry, "--until", "2025-05-31")
    print(f"writing every round takes {hub / backtest:.2f} times the backtest")

    tasks = pd.read_csv(contest / "tasks.csv.gz").drop(columns="stratum")
    tasks[["region", "week", "truth"]].drop_duplicates().to_csv(work / "truth.csv", index=False)
    timed("score", WEEKCAST, "score", work, "--official", work / "truth.csv", "--each", work / "each.csv")
    each = pd.read_csv(work / "each.csv").assign(horizon=lambda rows: rows.horizon + 1)
    both = tasks.merge(each).merge(pd.read_csv(work / "backtest.csv"), on=["region", "week", "horizon"])
    levels = np.array(case["levels"])
    misses = both.truth.to_numpy()[:, None] - both[[f"q{level:g}" for level in levels]].to_numpy()
    sums = both.assign(backtest=(2 * misses * (levels - (misses < 0))).mean(axis=1)).groupby("region")
    sums = sums[["wis", "backtest", "peer"]].sum()
    files, replay = (np.exp(np.log(sums[name] / sums.peer).mean()) for name in ("wis", "backtest"))
    print(f"WIS over {case['peer']}'s, on {len(both)} of {len(tasks)} tasks: files {files:.4f}, backtest {replay:.4f}")


def score(work: Path) -> None:
    own = [pd.read_csv(path, dtype={"location": str}) for path in sorted(work.glob("model-output/*/*.csv"))]
    for number in range(1, MODELS):
        (folder := work / f"model-output/team-m{number:02}").mkdir()
        for rows in own:
            scaled = rows.assign(value=(rows.value * (1 + number / 100)).round(3))
            scaled.to_csv(folder / f"{rows.reference_date[0]}-{folder.name}.csv", index=False)
    final = pd.concat(own).query("horizon == -1 and output_type_id == '0.5'")
    final[["location", "target_end_date", "value"]].to_csv(work / "final.csv", index=False)
    print(f"{MODELS * len(own):,} files, {MODELS * sum(map(len, own)):,} rows")
    timed("weekcast score", WEEKCAST, "score", work, "--official", work / "final.csv", "-o", work / "ranking.csv")
    for name, code in PEERS.items():
        timed(name, sys.executable, "-c", code, work, work / "final.csv")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        enter(Path(sys.argv[1] if sys.argv[1:] else "../shared/data"), Path(scratch))
        score(Path(scratch))
