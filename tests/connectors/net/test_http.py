import asyncio
import gzip
import time
from email.utils import formatdate

import pytest

from tests.servers.threaded import serve
from weekcast.connectors.net.backoff import Backoff
from weekcast.connectors.net.http import HttpClient, HttpError, Unavailable


def get(replies, requests=1, client=None, **arguments):
    """The last reply, and when and as whom each request arrived."""
    seen = []

    def answer(path, query, headers):
        seen.append((time.monotonic(), headers["User-Agent"]))
        return replies[min(len(seen), len(replies)) - 1]

    async def ask(url):
        async with HttpClient("ops@example.org", retry_seconds=0.001, **(client or {})) as http:
            return [await http.get(url, {"key": "secret"}, **arguments) for _ in range(requests)][-1]

    with serve(answer) as url:
        return asyncio.run(ask(url)), seen


def test_it_names_the_operator_and_waits_as_asked():
    reply, seen = get([(503, {}, b""), (429, {"Retry-After": 1}, b""), (200, {}, b"[1]")])
    assert reply.json() == [1]
    assert seen[2][0] - seen[1][0] >= 0.99
    assert seen[0][1].startswith("weekcast/") and "(ops@example.org) aiohttp/" in seen[0][1]


def test_requests_are_paced():
    _, seen = get([(200, {}, b"")], requests=4, client={"per_minute": 600})
    assert seen[-1][0] - seen[1][0] >= 0.1


def test_a_very_long_wait_is_reported_instead():
    with pytest.raises(Unavailable) as error:
        get([(429, {"Retry-After": formatdate(time.time() + 86_400, usegmt=True)}, b"")])
    assert error.value.wait_seconds == pytest.approx(86_400, abs=60)


def test_a_refusal_is_not_retried_and_hides_the_query():
    with pytest.raises(HttpError, match="HTTP 403: go away") as error:
        get([(403, {}, b"go away"), (200, {}, b"")])
    assert "secret" not in str(error.value)


def test_the_limit_on_size_counts_decompressed_bytes():
    with pytest.raises(HttpError, match="over the limit of 100,000 bytes"):
        get([(200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(10**7)))], most_bytes=100_000)


def test_pauses_double_up_to_a_ceiling():
    backoff = Backoff(1, 8)
    for longest in (1, 2, 4, 8, 8):
        assert longest / 2 <= backoff.next_seconds() <= longest


def test_a_login_in_netrc_is_not_sent_and_does_not_clash_with_a_token(tmp_path, monkeypatch):
    (netrc := tmp_path / "netrc").write_text("default login me password secret\n")
    monkeypatch.setenv("NETRC", str(netrc))

    async def ask(url):
        async with HttpClient() as http:
            return [(await http.get(url, headers=headers)).body for headers in ({}, {"Authorization": "Bearer t"})]

    with serve(lambda path, query, headers: (200, {}, headers.get("Authorization", "").encode())) as url:
        assert asyncio.run(ask(url)) == [b"", b"Bearer t"]


@pytest.mark.parametrize(("no_proxy", "status"), [("", 402), ("127.0.0.1", 403)])
def test_the_proxy_variables_apply_to_websockets_too(monkeypatch, no_proxy, status):
    async def statuses(url):
        async with HttpClient() as http:
            with pytest.raises(HttpError) as error:
                async with http.websocket(url.replace("http", "ws")):
                    pass
            return (await http.get(url, accept=(402, 403))).status, error.value.status

    with serve(lambda *request: (402, {}, b"")) as proxy, serve(lambda *request: (403, {}, b"")) as url:
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", no_proxy)
        assert asyncio.run(statuses(url)) == (status, status)
