"""Topic training against tomotopy's LDA: the same words, priors, schedule and single thread, in CPU time.

python -m venv .bench/tomotopy && .bench/tomotopy/bin/pip install tomotopy
python benchmarks/topics.py $DATA/streams/covid-posts-2021.jsonl.gz --peer-python .bench/tomotopy/bin/python
"""

import json
import subprocess
import time
from pathlib import Path
from statistics import mean

import click
import numpy as np

from weekcast.cli.shared.options import FILE
from weekcast.models.topics import sampler
from weekcast.models.topics.corpus import MIN_AUTHORS
from weekcast.models.topics.model import TOP_WORDS
from weekcast.models.topics.quality import coherence
from weekcast.operations.texts.topic_training import load_posts
from weekcast.schemas.settings import Settings
from weekcast.studies.topics import Material


@click.command(help=__doc__)
@click.argument("posts", type=FILE)
@click.option("--peer-python", required=True, help="A Python that has tomotopy.")
@click.option("--topics", default=50)
@click.option("--iterations", default=500)
@click.option("--seeds", default=3)
def main(posts: Path, peer_python: str, topics: int, iterations: int, seeds: int) -> None:
    corpus = Material(load_posts(Settings(), [posts]), [], {}).corpus(None, MIN_AUTHORS, seed=0)
    ((language, vocabulary),) = corpus.vocabularies.items()
    documents = np.split(np.array(vocabulary)[corpus.words], np.flatnonzero(np.diff(corpus.documents)) + 1)
    print(f"{len(documents):,} posts, {len(corpus.words):,} tokens, {len(vocabulary):,} words, K = {topics}")
    job = {
        "documents": [words.tolist() for words in documents],
        "topics": topics,
        "iterations": iterations,
        "beta": sampler.INITIAL_BETA,
        "burn_in": sampler.BURN_IN,
        "optimise_every": sampler.OPTIMISE_EVERY,
        "top_words": TOP_WORDS,
    }
    peer_command = [peer_python, "-P", Path(__file__).with_name("topics_tomotopy.py")]
    sampler.train(corpus, topics, sampler.BURN_IN, seed=0)  # Loads the compiled kernels.
    nanoseconds = 1e9 / iterations / len(corpus.words)
    rows = []
    print("seed  weekcast ns/token  NPMI  tomotopy ns/token  NPMI")
    for seed in range(1, seeds + 1):
        started = time.process_time()
        model = sampler.train(corpus, topics, iterations, seed)
        ours = (time.process_time() - started) * nanoseconds, coherence(model.top_words(language), corpus, language)
        peer = json.loads(subprocess.check_output(peer_command, input=json.dumps(job | {"seed": seed}), text=True))
        rows.append((*ours, peer["seconds"] * nanoseconds, coherence(peer["top"], corpus, language)))
        print("{:4} {:18.1f} {:.3f} {:18.1f} {:.3f}".format(seed, *rows[-1]), flush=True)
    means = [mean(column) for column in zip(*rows, strict=True)]
    print("mean {:18.1f} {:.3f} {:18.1f} {:.3f}".format(*means))
    print(f"{means[2] / means[0]:.1f} times as fast as tomotopy {peer['version']}")


if __name__ == "__main__":
    main()
