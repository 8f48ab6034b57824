"""Quix Streams, tuned: pycld2, Aho-Corasick, no repartition, and ids and counts in its state store with the changelog.

Quix scopes state by message key. Reading every key as one constant makes the scope the partition, so weekly counts need
no `group_by`. That is exact only because the benchmark puts a post's repeat or delete in the post's partition.
"""

import os

import pycld2
from ahocorasick_rs import AhoCorasick, MatchKind
from quixstreams import Application, message_context
from quixstreams.models import Deserializer
from shared import BROKER, MESSAGES, TERMS, TOPIC, Meter, post_id, week_of

searches = {
    lang: (AhoCorasick(list(terms), MatchKind.LeftmostLongest), [*terms.values()]) for lang, terms in TERMS.items()
}
meter, latest = Meter(), {}


class OneKey(Deserializer):
    def __call__(self, value, ctx):
        return b"all"


def concepts(record):
    """Those of the text's language. Where that is not clear, the app's tag decides."""
    is_reliable, _, guesses = pycld2.detect(record["text"])
    search = searches.get(guesses[0][1] if is_reliable else record["langs"][0])
    if not search:
        return ()
    text = record["text"].lower()
    return {
        search[1][term]
        for term, start, end in search[0].find_matches_as_indexes(text)
        if not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum()
    }


def add(cells, amount, state):
    week, *signals = cells.split()
    for signal in signals:
        key = f"{message_context().partition}|{week}|{signal}"
        latest[key] = (latest.get(key) or state.get(key, 0)) + amount
        state.set(key, latest[key])


def count(event, state):
    id, commit = post_id(event), event["commit"]
    if commit["operation"] == "delete":
        if cells := state.get_bytes(id):
            add(cells.decode(), -1, state)
        state.set_bytes(id, b"deleted")
    elif not state.exists(id):
        cells = " ".join((week_of(event), "all", *concepts(commit["record"])))
        state.set_bytes(id, cells.encode())
        add(cells, 1, state)
    if meter.is_last():
        meter.report(latest)
        os._exit(0)


app = Application(
    BROKER,
    consumer_group=f"quix-{TOPIC}-{MESSAGES}",
    auto_offset_reset="earliest",
    loglevel="WARNING",
    producer_extra_config={"linger.ms": 50},
)
app.dataframe(app.topic(TOPIC, key_deserializer=OneKey())).update(count, stateful=True)
app.run()
