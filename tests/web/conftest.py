import shutil
from contextlib import contextmanager

import pytest
from msgspec import structs

from tests.web.visiting import fetch
from tools.kafka import free_port
from weekcast.connectors.settings_file import load_settings
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.web import WebSettings
from weekcast.streams.embedded.session import embedded


class Site:
    """An embedded pipeline that serves the views."""

    def __init__(self, session):
        self.session, self.url, self.port = session, session.pipeline.url, session.pipeline.settings.web.port

    def get(self, path, method="GET", **headers):
        return fetch(self.port, path, method, **headers)

    def post(self, path, form, **headers):
        return fetch(self.port, path, "POST", form, **headers)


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
