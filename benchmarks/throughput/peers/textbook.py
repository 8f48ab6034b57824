"""Faust as its tutorial would have it: an agent per event, langid.classify, a regular expression and tables."""

import os
import re
import sys

import faust
import langid
from shared import BROKER, POSTS, TERMS, TOPIC, Meter, country_of, week_of

app = faust.App(f"textbook-{POSTS}", broker=f"kafka://{BROKER}", web_enabled=False, topic_partitions=4)
seen = app.Table("seen", default=bool)
counts = app.Table("counts", default=int)
pattern = re.compile(rf"\b({'|'.join(map(re.escape, TERMS))})\b", re.IGNORECASE)
meter = Meter()


@app.agent(app.topic(TOPIC, key_serializer="raw"))
async def count(stream):
    async for event in stream.events():
        post = event.value
        if not post.get("repost") and not seen[post["id"]]:
            seen[post["id"]] = True
            langid.classify(post["text"])
            place = f"{event.message.partition}|{week_of(post['time'])}|{country_of(post.get('location'))}"
            for signal in {"all", *(TERMS[term.lower()] for term in pattern.findall(post["text"]))}:
                counts[f"{place}|{signal}"] += 1
        if meter.is_last():
            meter.report(dict(counts))
            os._exit(0)


sys.argv[1:] = ["worker"]
app.main()
