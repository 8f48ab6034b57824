import shutil
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

import orjson
import pytest
from msgspec import structs

from tools.kafka import free_port
from weekcast.connectors.settings_file import load_settings
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.web import WebSettings
from weekcast.streams.embedded.session import embedded


class Reply(NamedTuple):
    status: int
    headers: object
    text: str

    def json(self):
        return orjson.loads(self.text)


class Site:
    """An embedded pipeline that serves the views."""

    def __init__(self, session):
        self.session, self.url = session, session.pipeline.url

    def get(self, path, method="GET", **headers):
        with closing(HTTPConnection("127.0.0.1", self.session.pipeline.settings.web.port, timeout=30)) as connection:
            connection.request(method, path, headers=headers)
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read().decode())


@pytest.fixture(scope="session")
def serving():
    @contextmanager
    def serve(folder, settings=None):
        settings = structs.replace(settings or Settings(), web=WebSettings(port=free_port()))
        with embedded(settings, folder, serve=True) as session:
            session.pipeline.hold(False)
            yield Site(session)

    return serve


@pytest.fixture(scope="module")
def site(serving, season_folder, tmp_path_factory):
    folder = shutil.copytree(season_folder, tmp_path_factory.mktemp("site") / "state")
    with serving(folder, load_settings(folder / "weekcast.toml", None)) as site:
        yield site
