from base64 import b64encode

import pytest

from weekcast.schemas.errors import WeekcastError
from weekcast.web.server.access import TOKEN_VARIABLE, Access

TOKEN = "a-token-for-these-tests"
PRIVATE = ("/", "/alerts.html", "/signals.html", "/data.html", "/metrics", "/series", "/nowcasts", "/counts.csv")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "dashboard.example"])
def test_an_open_address_needs_a_token(host):
    with pytest.raises(WeekcastError, match=f"needs a token: set {TOKEN_VARIABLE}"):
        Access(host, {})
    with pytest.raises(WeekcastError, match="too short"):
        Access(host, {TOKEN_VARIABLE: "secret"})
    assert Access(host, {TOKEN_VARIABLE: TOKEN}).refusal({"Host": "localhost"}).status == 401


def test_without_a_token_only_loopback_names_are_served(serving, tmp_path):
    with serving(tmp_path) as site:
        for host in ("localhost:6066", "LOCALHOST", "127.0.0.1", "[::1]:6066"):
            assert site.get("/", Host=host).status == 200
        for host in ("rebound.example", "localhost.rebound.example:6066", "127.0.0.1.rebound.example", ""):
            assert {site.get(path, Host=host).status for path in PRIVATE} == {403}
        assert site.get("/health", Host="rebound.example").json() == {"alive": True}


def test_with_a_token_only_the_probes_are_open(serving, tmp_path, monkeypatch):
    def basic(pair):
        return f"Basic {b64encode(pair.encode()).decode()}"

    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)
    with serving(tmp_path) as site:
        for wrong in ("", "Bearer ", f"Bearer {TOKEN}x", "Bearer é", "Basic é", "Basic a", basic(f"{TOKEN}:")):
            assert {site.get(path, Authorization=wrong).status for path in PRIVATE} == {401}
        for right in (f"Bearer {TOKEN}", basic(f"anyone:{TOKEN}")):
            assert {site.get(path, Authorization=right, Host="proxy.example").status for path in PRIVATE} == {200}
        assert site.get("/").headers["WWW-Authenticate"].startswith("Basic")
        assert (site.get("/health").json(), site.get("/ready").json()) == ({"alive": True}, {"ready": True})
