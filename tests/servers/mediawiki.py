"""The parts of the MediaWiki Action API that weekcast uses, with its limits, paging and title rules.

wiki = MediaWiki(it=Edition(links={"Influenza": ["Febbre"], "Febbre": ["Influenza"]}))
with serve(wiki) as address:  # tests.servers.threaded
    url = address + API_PATH
"""

import json
from dataclasses import dataclass, field

API_PATH = "/{language}/w/api.php"
_PREFIXES = {"links": "pl", "linkshere": "lh", "redirects": "rd", "categories": "cl", "langlinks": "ll"}


@dataclass
class Edition:
    """Titles have spaces. A page exists if it is a key of `links`, `redirects` or `categories`."""

    links: dict[str, list[str]] = field(default_factory=dict)
    redirects: dict[str, str] = field(default_factory=dict)
    categories: dict[str, list[str]] = field(default_factory=dict)
    langlinks: dict[str, dict[str, str]] = field(default_factory=dict)

    def listed(self, kind, title, query):
        if kind == "linkshere":
            return [page for page, targets in self.links.items() if title in targets]
        if kind == "redirects":
            return [alias for alias, page in self.redirects.items() if page == title]
        if kind == "langlinks":
            return [name for code, name in self.langlinks.get(title, {}).items() if code == query["lllang"]]
        return sorted(set(getattr(self, kind).get(title, [])))


class MediaWiki:
    """`most` is what `limit=max` gives. The first `lagging` requests get a `maxlag` error."""

    def __init__(self, most=500, lagging=0, **editions):
        self.editions, self.most, self.lagging = editions, most, lagging
        self.requests = []

    def __call__(self, path, query, headers):
        self.requests.append(query | {"agent": headers["User-Agent"]})
        edition = self.editions.get(path.split("/")[1])
        if edition is None:
            return 404, {}, b"No such wiki"
        if len(self.requests) <= self.lagging:
            return 200, {"Retry-After": 0}, json.dumps({"error": {"code": "maxlag", "info": "6 s lagged"}}).encode()
        assert (query["action"], query["format"], query["formatversion"]) == ("query", "json", "2")
        body = self._members(edition, query) if "list" in query else self._property(edition, query)
        return 200, {"Content-Type": "application/json"}, json.dumps(body).encode()

    def _part(self, items, prefix, query):
        start = int(query.get(f"{prefix}continue", 0))
        end = start + (self.most if query.get(f"{prefix}limit") == "max" else 10)
        more = {"continue": {f"{prefix}continue": str(end), "continue": "||"}}
        return items[start:end], more if end < len(items) else {"batchcomplete": True}

    def _members(self, edition, query):
        category = _normal(query["cmtitle"])
        members = [{"title": page} for page, held in edition.categories.items() if category in held]
        part, rest = self._part(members, "cm", query)
        return rest | {"query": {"categorymembers": part}}

    def _property(self, edition, query):
        kind, titles = query["prop"], query["titles"].split("|")
        if len(titles) > 50:
            return {"error": {"code": "toomanyvalues", "info": "The limit is 50."}}
        followed = {
            t: edition.redirects[t] for t in map(_normal, titles) if t in edition.redirects and "redirects" in query
        }
        pages = {title: {"ns": 0, "title": title} for title in (followed.get(t, t) for t in map(_normal, titles))}
        for title in pages.keys() - {*edition.links, *edition.redirects, *edition.categories}:
            pages[title]["missing"] = True
        items = [(title, item) for title in pages for item in edition.listed(kind, title, query)]
        part, rest = self._part(items, _PREFIXES[kind], query)
        for title, item in part:
            pages[title].setdefault(kind, []).append({"title": item})
        answer = {
            "normalized": [{"from": title, "to": _normal(title)} for title in titles if title != _normal(title)],
            "redirects": [{"from": alias, "to": page} for alias, page in followed.items()],
            "pages": list(pages.values()),
        }
        return rest | {"query": {key: value for key, value in answer.items() if value}}


def _normal(title):
    return (title[:1].upper() + title[1:]).replace("_", " ")
