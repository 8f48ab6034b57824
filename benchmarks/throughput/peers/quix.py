"""Quix Streams, tuned: pycld2, Aho-Corasick, no repartition, and ids and counts in its state store with the changelog.

Quix scopes state by message key. Reading every key as one constant makes the scope the partition, so weekly counts need
no `group_by`.
"""

import os

import pycld2
from ahocorasick_rs import AhoCorasick, MatchKind
from quixstreams import Application, message_context
from quixstreams.models import Deserializer
from shared import BROKER, POSTS, TERMS, TOPIC, Meter, country_of, week_of

terms = list(TERMS)
automaton, meter, latest = AhoCorasick(terms, MatchKind.LeftmostLongest), Meter(), {}


class OneKey(Deserializer):
    def __call__(self, value, ctx):
        return b"all"


def concepts(text):
    text = text.lower()
    return {
        TERMS[terms[term]]
        for term, start, end in automaton.find_matches_as_indexes(text)
        if not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum()
    }


def count(post, state):
    if not post.get("repost") and not state.exists(post["id"]):
        state.set_bytes(post["id"], b"1")
        pycld2.detect(post["text"])
        place = f"{message_context().partition}|{week_of(post['time'])}|{country_of(post.get('location'))}"
        for signal in ("all", *concepts(post["text"])):
            key = f"{place}|{signal}"
            latest[key] = (latest.get(key) or state.get(key, 0)) + 1
            state.set(key, latest[key])
    if meter.is_last():
        meter.report(latest)
        os._exit(0)


app = Application(
    BROKER,
    consumer_group=f"quix-{POSTS}",
    auto_offset_reset="earliest",
    loglevel="WARNING",
    producer_extra_config={"linger.ms": 50},
)
app.dataframe(app.topic(TOPIC, key_deserializer=OneKey())).update(count, stateful=True)
app.run()
