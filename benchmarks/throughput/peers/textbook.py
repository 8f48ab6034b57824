"""Faust as its tutorial would have it: an agent per event, langid.classify, regular expressions and tables."""

import os
import re
import sys

import faust
import langid
from shared import BROKER, MESSAGES, TERMS, TOPIC, Meter, post_id, week_of

app = faust.App(f"textbook-{TOPIC}-{MESSAGES}", broker=f"kafka://{BROKER}", web_enabled=False, topic_partitions=4)
seen = app.Table("seen")
counts = app.Table("counts", default=int)
patterns = {lang: re.compile(rf"\b({'|'.join(map(re.escape, terms))})\b") for lang, terms in TERMS.items()}
meter = Meter()


def concepts(text):
    lang, _ = langid.classify(text)
    return {TERMS[lang][term] for term in patterns[lang].findall(text.lower())} if lang in patterns else ()


@app.agent(app.topic(TOPIC, key_serializer="raw"))
async def count(stream):
    async for event in stream.events():
        id, commit = post_id(event.value), event.value["commit"]
        if commit["operation"] == "delete":
            for cell in seen.get(id, ()):
                counts[cell] -= 1
            seen[id] = []
        elif id not in seen:
            place = f"{event.message.partition}|{week_of(event.value)}"
            seen[id] = [f"{place}|{signal}" for signal in ("all", *concepts(commit["record"]["text"]))]
            for cell in seen[id]:
                counts[cell] += 1
        if meter.is_last():
            meter.report(dict(counts))
            os._exit(0)


sys.argv[1:] = ["worker"]
app.main()
