"""Time the whole of `weekcast counts` beside `langid.classify` alone, in CPU time.

    python -m benchmarks.counting $DATA

The posts are real tweets with real profile locations, and one in twenty is about flu. Start-up is measured on
5,000 posts and taken off.
"""

import argparse
import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import langid
import orjson

from tools.processes import WEEKCAST

FEW, MANY = 5_000, 505_000


def write_posts(data, path, count):
    """Return the texts."""

    def column(name, field):
        return [orjson.loads(line)[field] for line in (data / f"text/{name}.test.jsonl").read_bytes().splitlines()]

    everyday, flu, places = column("language", "text"), column("illness-report", "text"), column("country", "location")
    pick, texts = random.Random(1).choice, []
    with path.open("wb") as file:
        for i in range(count):
            texts.append(f"{pick(everyday if i % 20 else flu)} {pick(everyday)[:30]}")
            post = {"type": "post", "id": str(i), "time": "2024-01-03T12:00:00Z", "author": f"author{i}"}
            file.write(orjson.dumps(post | {"text": texts[-1], "location": pick(places)}) + b"\n")
    return texts


def counting_seconds(path):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([*WEEKCAST, "counts", path], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        few, many = Path(folder, "few.jsonl"), Path(folder, "many.jsonl")
        texts = write_posts(data, few, FEW)
        write_posts(data, many, MANY)
        start_up = min(counting_seconds(few), counting_seconds(few))  # The first run may fill the caches.
        ours = (MANY - FEW) / (counting_seconds(many) - start_up)
    langid.classify("load the model")
    start = time.process_time()
    for text in texts:
        langid.classify(text)
    theirs = FEW / (time.process_time() - start)
    print(f"weekcast counts: {ours:,.0f} posts/s, after {start_up:.1f} s for start-up and {FEW:,} posts")
    print(f"langid.classify alone: {theirs:,.0f} posts/s; weekcast is {ours / theirs:.1f} times as fast")


if __name__ == "__main__":
    main()
