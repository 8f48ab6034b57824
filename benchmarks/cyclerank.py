"""CPU time of `weekcast pages` on a simulated link graph, beside NetworkX listing the same cycles.

    python benchmarks/cyclerank.py [LINKS]

The comparison needs `pip install networkx`, and about 3 GB of memory for ten million links.
"""

import importlib.util
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

LINKS_PER_PAGE = 25
SEED = "Page_300"

NETWORKX = """
import collections, math, sys, networkx
seed = sys.argv[2]
graph = networkx.read_edgelist(sys.argv[1], delimiter="\\t", create_using=networkx.DiGraph, data=False)
scores = collections.Counter()
for path in networkx.all_simple_paths(graph, seed, set(graph.predecessors(seed)) - {seed}, cutoff=3):
    scores.update(dict.fromkeys(path, math.exp(-len(path))))
print("page,score", *(f"{page},{score}" for page, score in scores.most_common()), sep="\\n")
"""


def simulate(path: Path, links: int) -> None:
    """Both ends of a link favour low page numbers, so that a few pages have thousands of links, as in Wikipedia."""
    random, pages = np.random.default_rng(0), links // LINKS_PER_PAGE
    sources = np.sort((pages * random.random(links) ** 2).astype(int))
    targets = (pages * random.random(links) ** 3).astype(int)
    with path.open("w") as file:
        file.writelines(f"Page_{source}\tPage_{target}\n" for source, target in zip(sources, targets, strict=True))


def measure(name: str, *command: str | Path) -> tuple[float, dict[str, float]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        rows = [line.split(",") for line in process.stdout][1:]
        usage = os.wait4(process.pid, 0)[2]
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{name}: {seconds:.1f} CPU seconds, {usage.ru_maxrss / 1e6:.1f} GB, {len(rows):,} pages", flush=True)
    return seconds, {page: float(score) for page, score in rows}


def main() -> None:
    links = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "links.tsv")
        simulate(path, links)
        print(f"{links:,} simulated links, cycles of up to 4 pages")
        ours, scores = measure("weekcast", Path(sys.executable).with_name("weekcast"), "pages", path, "--seed", SEED)
        if importlib.util.find_spec("networkx"):
            theirs, expected = measure("NetworkX", sys.executable, "-c", NETWORKX, path, SEED)
            error = max(abs(scores.get(page, 0) - score) / score for page, score in expected.items())
            print(f"{theirs / ours:.1f} times as fast; largest relative difference {error:.1g}")


if __name__ == "__main__":
    main()
