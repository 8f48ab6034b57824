"""Wikimedia's pageviews API, which leaves out days with no views and answers 404 when there are none.

api = Pageviews({"Influenza": {date(2024, 1, 15): 120}}, loaded=days, wiki=MediaWiki(it=Edition(...)))
with serve(api) as address:  # tests.servers.threaded
    url, wiki_url = address + REST_PATH, address + mediawiki.API_PATH
"""

import json
from urllib.parse import unquote

REST_PATH = "/api/rest_v1"


class Pageviews:
    """`views` is by title, with underscores. `loaded` holds the days that the whole project has a count for.

    The first `throttled` requests get a 429. Other paths go to `wiki`.
    """

    def __init__(self, views, loaded, wiki=None, throttled=0):
        self.views, self.loaded, self.wiki, self.throttled = views, list(loaded), wiki, throttled
        self.requests = []

    def __call__(self, path, query, headers):
        if not path.startswith(REST_PATH):
            return self.wiki(path, query, headers)
        self.requests.append(path)
        if "(" not in headers["User-Agent"]:
            return 403, {}, b"Set a User-Agent with a contact"
        if len(self.requests) <= self.throttled:
            return 429, {"Retry-After": 0}, b"Too many requests"
        kind, project, access, agent, *title, granularity, first, last = path.split("/")[5:]
        about = {"project": project, "access": access, "agent": agent, "granularity": granularity}
        if kind == "aggregate":
            counts = dict.fromkeys(self.loaded, 10**7)
        else:
            about["article"] = unquote(title[0])
            counts = self.views.get(about["article"], {}) if len(title) == 1 else {}
        items = [
            about | {"timestamp": stamp, "views": views}
            for day, views in sorted(counts.items())
            if views and first <= (stamp := f"{day:%Y%m%d}00") <= last
        ]
        return (200, {}, json.dumps({"items": items}).encode()) if items else (404, {}, b'{"detail": "no data"}')
