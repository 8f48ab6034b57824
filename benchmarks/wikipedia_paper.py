"""The table of De Toni, Consonni and Montresor (2021), from `weekcast backtest`.

python benchmarks/wikipedia_paper.py FOLDER

FOLDER is what `weekcast fetch FOLDER` wrote. A cell has the mean correlation within the seasons 2015/16 to 2018/19,
the seasons whose peak is found within two weeks, and the RMSE.
"""

import re
import subprocess
import sys
from pathlib import Path

RUNS = {
    "`lasso`, season left out": ["--model", "lasso", "--protocol", "leave-season-out"],
    "`lasso`, causal": ["--model", "lasso"],
    "Default, causal": [],
}


def cell(country: Path, pages: str, options: list[str]) -> str:
    files = ["--signals", country / "signals.csv", "--official", country / "official.csv"]
    scored = ["--only", country / f"pages-{pages}.txt", "--score-from", "2015-W42", "--score-until", "2019-W15"]
    command = [Path(sys.executable).with_name("weekcast"), "backtest", *files, *scored, *options]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    seasons = re.search(r"within a season is (\S+), and the peak is within 2 weeks in (\d) of", printed)
    overall = re.search(r"^all +model +\d+ +(\S+)", printed, re.MULTILINE)
    assert seasons and overall, printed
    return f"{seasons[1]}, {seasons[2]}, {overall[1]}"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("| Country | Pages |", " | ".join(RUNS), "|")
    for country in sorted(Path(sys.argv[1]).glob("wiki-*")):
        for pages in ("pagerank", "cyclerank", "categories"):
            cells = [cell(country, pages, options) for options in RUNS.values()]
            print(f"| {country.name.removeprefix('wiki-').title()} | {pages} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
