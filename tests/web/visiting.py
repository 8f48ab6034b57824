"""The dashboard's pages of a board in memory, and from a server."""

import math
import re
from contextlib import closing
from html import unescape
from http.client import HTTPConnection
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import urlencode

import orjson

from tests.events import official
from tests.pipeline import NOW, Pipeline
from weekcast.schemas.weeks import Calendar
from weekcast.web.dashboard import PAGES
from weekcast.web.dashboard.visit import HOME, Visit
from weekcast.web.status import Status

ISO = Calendar.ISO


class Reply(NamedTuple):
    status: int
    headers: object
    text: str

    def json(self):
        return orjson.loads(self.text)


def fetch(port, path, method="GET", form=None, **headers):
    headers |= {"Content-Type": "application/x-www-form-urlencoded"} if form else {}
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request(method, path, form and urlencode(form), headers)
        reply = connection.getresponse()
        return Reply(reply.status, reply.headers, reply.read().decode())


def after(events, settings=None):
    pipeline = Pipeline(settings)
    pipeline.send(events)
    return pipeline


def source_of(pipeline):
    return SimpleNamespace(board=pipeline.board, status=lambda: Status(True, [0], True))


def page_of(pipeline, address=HOME, now=NOW, assessments=None, **query):
    return PAGES[address](Visit(source_of(pipeline), address, query, now, assessments or {}, "key"))


def text_of(page, section=None):
    """What a reader sees, in the whole page or in one of its sections."""
    part = page.partition(f'<section id="{section}"')[2].partition("</section>")[0] if section else page
    part = part.partition(">" if section else "<body>")[2]
    return " ".join(unescape(re.sub(r"<(svg|select).*?</\1>|<[^>]*>", " ", part, flags=re.DOTALL)).split())


def shown(pipeline, address=HOME, section=None, **query):
    return text_of(page_of(pipeline, address, **query), section)


def waves(region, last=2755, weeks=150, ahead=0, size=1.0, **more):
    """Yearly waves that peak in the weeks 2750, 2698 and so on, or `ahead` weeks earlier."""
    rates = {
        week: size * (2 + 9 * math.exp(-(((week + ahead - 2724) % 52 - 26) ** 2) / 30) + math.sin(week**2) / 3)
        for week in range(last + 1 - weeks, last + 1)
    }
    return [official(ISO.label(week), round(rate, 2), region=region) | more for week, rate in rates.items()]
