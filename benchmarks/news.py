"""WHO's Disease Outbreak News against the published database of its contents.

python -m benchmarks.news $DATA
"""

import gzip
import sys
import time
from datetime import date
from pathlib import Path
from statistics import fmean

import orjson

from tests.pipeline import Pipeline
from weekcast.schemas.events import News
from weekcast.schemas.times import parse_time
from weekcast.text.reader import Reader


def week_of(day: str) -> str:
    return "{}-W{:02}".format(*date.fromisoformat(day[:10]).isocalendar())


def main(data: Path) -> None:
    lines = gzip.decompress((data / "streams/who-outbreak-news.jsonl.gz").read_bytes()).splitlines()
    events = list(map(orjson.loads, lines))
    labels, firsts = (
        list(map(orjson.loads, (data / f"news/who-{name}.jsonl").read_bytes().splitlines()))
        for name in ("labels", "first-reports")
    )
    articles, reader = [News(one["id"], parse_time(one["time"]), one["text"]) for one in events], Reader()
    reader.read_news(articles[:10])
    started = time.process_time()
    stories = dict(zip((one.id for one in articles), reader.read_news(articles).stories, strict=True))
    seconds, characters = time.process_time() - started, fmean(len(one.text) for one in articles)
    print(f"{seconds / len(articles) * 1e3:.1f} ms for an article of {characters:,.0f} characters")

    pipeline = Pipeline()
    pipeline.send(lines)
    alerts = [alert for alert in pipeline.alerts if alert.kind == "first_report"]
    raised = {(alert.week, alert.signals[0].removeprefix("news/"), alert.region) for alert in alerts}
    print(f"{len(alerts)} first reports, {sum(alert.week > '2017' for alert in alerts)} of them after 2016")

    ids = {label["id"] for label in labels}
    unlabelled = {week_of(one["time"]) for one in events if one["id"] not in ids}
    for name, remainder in (("years used in writing the rules", 0), ("other years", 2)):
        own, wanted = ([one for one in rows if int(one["day"][:4]) % 4 == remainder] for rows in (labels, firsts))
        print(f"{name}: {len(own)} articles")
        for field in ("disease", "country", "cases", "deaths"):
            told = ((label[field], stories[label["id"]]) for label in own if label[field] is not None)
            right = [
                value == ((one.place or "")[:2] if field == "country" else getattr(one, field)) for value, one in told
            ]
            print(f"  {field}: {fmean(right):.2f} of {len(right)}")
        true, new = ({(week_of(one["day"]), one["disease"], one["country"]) for one in rows} for rows in (own, wanted))
        weeks = {week for week, _, _ in true} - unlabelled
        judged = {one for one in raised if one[0] in weeks}
        print(f"  first reports that alert: {len(new & raised)} of {len(new)}")
        print(f"  alerts that are right: {len(judged & true)} of {len(judged)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
