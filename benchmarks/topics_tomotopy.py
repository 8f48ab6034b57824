"""The peer's side of `topics.py`, which runs this with a Python that has tomotopy. JSON goes in and comes out."""

import json
import sys
import time

import tomotopy

job = json.load(sys.stdin)
model = tomotopy.LDAModel(k=job["topics"], alpha=1 / job["topics"], eta=job["beta"], seed=job["seed"])
for words in job["documents"]:
    model.add_doc(words)
model.burn_in, model.optim_interval = job["burn_in"], job["optimise_every"]
started = time.process_time()
model.train(job["iterations"], workers=1)
seconds = time.process_time() - started
top = [[word for word, _ in model.get_topic_words(topic, job["top_words"])] for topic in range(model.k)]
json.dump({"seconds": seconds, "top": top, "version": f"{tomotopy.__version__} ({tomotopy.isa})"}, sys.stdout)
