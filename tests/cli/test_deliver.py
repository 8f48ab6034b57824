import asyncio
import hmac
import os
import shutil
import time
from base64 import b64encode

import pytest
from msgspec import structs

from tests.servers.receivers import Alertmanager, Webhook, closed_port, mail_server
from weekcast.connectors.delivery.courier import Courier
from weekcast.connectors.settings_file import load_settings
from weekcast.connectors.storage.folder import Folder
from weekcast.operations.deployment import FolderDeployment
from weekcast.operations.routine import deliver
from weekcast.schemas.codec import encode
from weekcast.schemas.outputs import Alert
from weekcast.schemas.weeks import Calendar

HOSTILE = "<!channel> @everyone <b>x</b> [a](http://example.org)\r\nBcc: someone@example.org"


def alert(name, weeks_ago=1, region="IT", kind="outbreak"):
    week = Calendar.ISO.label(Calendar.ISO.week_of(time.time()) - weeks_ago)
    return Alert(
        name, kind, region, week, ["fever:ill"], f"Fever is high in {region}.", {"observed": 30}, state="ongoing"
    )


def withdrawal(of):
    return structs.replace(
        of, id=f"{of.id}/withdrawn", supersedes=of.id, message="It no longer holds.", state="withdrawn"
    )


def end(of):
    return structs.replace(of, id=f"{of.id}/ended", supersedes=of.id, message="It is over.", state="ended")


class Desk:
    """A deployment's folder, whose alerts the test writes."""

    def __init__(self, folder):
        self.state, self.config = folder / "state", folder / "weekcast.toml"
        Folder(self.state).close()

    def configure(self, *tables):
        self.config.write_text("\n".join(['state = "state"\n[delivery]\nretry_seconds = 0.01', *tables]))
        return ("deliver", "--config", self.config, "--once")

    def raise_alerts(self, *alerts):
        with open(self.state / "alerts.jsonl", "ab") as file:
            file.writelines(encode(one) + b"\n" for one in alerts)

    def follow(self, *steps):
        """Keep delivering while each step, in turn, is tried until it is true."""

        async def run():
            task = asyncio.create_task(deliver(FolderDeployment(load_settings(self.config), self.state)))
            async with asyncio.timeout(12):
                for step in steps:
                    while await asyncio.to_thread(step) is False:
                        assert not task.done(), task.result()
                        await asyncio.sleep(0.05)
            task.cancel()

        asyncio.run(run())


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def table(kind, url, *lines):
    return "\n".join([f'[[delivery.{kind}]]\nurl = "{url}"', *lines])


def test_each_recent_alert_goes_out_once_across_restarts_and_history_never(weekcast, desk):
    first, hook = alert("first"), Webhook()
    desk.raise_alerts(alert("2016", weeks_ago=550), first, first)
    with hook.serve() as url:
        command = desk.configure(table("webhook", url))
        weekcast(*command)
        desk.raise_alerts(first, alert("second"))
        weekcast(*command)
        weekcast(*command)
        assert hook.ids == ["first", "second"]
        weekcast(*command, "--max-age-weeks", "inf")
    assert hook.ids == ["first", "second", "2016"]
    assert hook.taken[0]["evidence"] == {"observed": 30}
    assert len({headers["Idempotency-Key"] for headers in hook.requests}) == 3


def test_a_withdrawal_goes_only_to_those_who_had_the_alert(weekcast, desk):
    told, untold, hook = alert("told"), alert("untold"), Webhook()
    desk.raise_alerts(told)
    with hook.serve() as url:
        command = desk.configure(table("webhook", url))
        weekcast(*command)
        desk.raise_alerts(untold, withdrawal(untold), withdrawal(told))
        weekcast(*command)
    assert hook.ids == ["told", "told/withdrawn"]


def test_an_end_follows_its_alert_and_pages_nobody(weekcast, desk):
    long, brief, wrong, old = alert("long"), alert("brief"), alert("wrong"), alert("old", weeks_ago=99)
    hook, chat = Webhook(), Webhook()
    desk.raise_alerts(long, wrong)
    with hook.serve() as url, chat.serve() as chat_url:
        command = desk.configure(table("webhook", url), table("apprise", chat_url.replace("http", "json")))
        weekcast(*command)
        desk.raise_alerts(old, end(old), brief, end(brief), end(long), end(wrong), withdrawal(wrong))
        weekcast(*command)
    assert hook.ids == ["long", "wrong", "brief", "brief/ended", "long/ended", "wrong/withdrawn"]
    assert [body["id"] for body in hook.taken if not body["supersedes"]] == ["long", "wrong", "brief"]
    assert "Ended: outbreak, Italy" in "".join(body["message"] for body in chat.taken)


def test_a_webhook_is_signed_with_each_secret_by_the_standard(weekcast, desk, monkeypatch):
    keys, hook = [b"k" * 24, b"n" * 64], Webhook()
    monkeypatch.setenv("SIGNING", " ".join(f"whsec_{b64encode(key).decode()}" for key in keys))
    desk.raise_alerts(alert("outbreak/it.wikipedia/Febbre", region="Südtirol"))
    with hook.serve() as url:
        command = desk.configure(table("webhook", url, 'secret_env = "SIGNING"'))
        weekcast(*command)
        monkeypatch.setenv("SIGNING", "whsec_SECRET")
        refusal = weekcast(*command, exit_code=1).output
    (headers,), (body,) = hook.requests, hook.bodies
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    expected = [f"v1,{b64encode(hmac.digest(key, signed, 'sha256')).decode()}" for key in keys]
    assert headers["webhook-signature"].split() == expected
    assert "." not in headers["webhook-id"] and abs(int(headers["webhook-timestamp"]) - time.time()) < 60
    assert "24 to 64 bytes" in refusal and "SECRET" not in refusal


def test_an_ongoing_alert_fires_past_firing_days_and_one_of_0_1_0_does_not(weekcast, desk):
    manager, old = Webhook(), structs.replace(alert("old"), state=None)
    desk.raise_alerts(alert("ongoing"), old)
    with manager.serve() as url:
        command = desk.configure(table("alertmanager", url, "firing_days = 1e-9"))
        weekcast(*command)
        weekcast(*command)
    assert [entry["labels"]["id"] for entry in manager.taken[-1]] == ["ongoing"]
    assert manager.taken[-1][0]["endsAt"] > manager.taken[0][0]["endsAt"]


def test_a_destination_gets_only_its_kinds_and_regions(weekcast, desk):
    hook = Webhook()
    desk.raise_alerts(*(alert(region, region=region) for region in ("IT-25", "FR", "all")))
    desk.raise_alerts(alert("outage", kind="feed_outage"))
    with hook.serve() as url:
        weekcast(*desk.configure(table("webhook", url, 'regions = ["it"]\nkinds = ["outbreak"]')))
    assert hook.ids == ["IT-25", "all"]


@pytest.mark.parametrize("status", [302, 404, 503])
def test_what_fails_is_kept_for_the_next_run_and_no_secret_is_shown(weekcast, desk, status, monkeypatch):
    hook = Webhook(lambda body: status)
    desk.raise_alerts(alert("one"))
    monkeypatch.setenv("TOKEN", "SECRET4")
    with hook.serve() as url, closed_port() as port:
        command = desk.configure(
            table("webhook", f"{url}/SECRET1?key=SECRET2", 'token_env = "TOKEN"'),
            table("webhook", f"http://me:SECRET3@127.0.0.1:{port}/SECRET1"),
            table("apprise", f"json://me:SECRET3@127.0.0.1:{port}/SECRET1"),
        )
        said = weekcast(*command, exit_code=1).output
        assert f"webhook 1: 127.0.0.1: HTTP {status}" in said and "webhook 2" in said and "apprise 1" in said
        assert "SECRET" not in said
        hook.status = lambda body: 200
        weekcast(*command, exit_code=1)
    assert hook.ids == ["one"]
    assert hook.requests[-1]["Authorization"] == "Bearer SECRET4"
    assert b"SECRET" not in (desk.state / "notes.sqlite").read_bytes()


def test_neither_a_hanging_destination_nor_a_refused_alert_holds_up_the_rest(desk):
    replies = iter([500, 429])
    hanging, fussy = Webhook(lambda body: None), Webhook(lambda body: 400 if body["id"] == "a" else next(replies, 200))
    desk.raise_alerts(alert("a"), alert("b"))
    with hanging.serve() as first, fussy.serve() as second:
        desk.configure(table("webhook", first), table("webhook", second))
        desk.follow(lambda: fussy.ids == ["b"], lambda: desk.raise_alerts(alert("c")), lambda: fussy.ids == ["b", "c"])
    assert len(hanging.requests) == 1


def test_mail_and_chat_get_bundles_in_which_text_stays_text(weekcast, desk):
    chat = Webhook()
    desk.raise_alerts(structs.replace(alert("hostile", region=HOSTILE), evidence={"hints": ["Weeks are missing."]}))
    with mail_server() as (port, mails), chat.serve() as url:
        command = desk.configure(
            table("apprise", f"mailto://127.0.0.1:{port}?from=weekcast@example.org&to=team@example.org"),
            table("apprise", url.replace("http", "json")),
        )
        weekcast(*command)
        desk.raise_alerts(*(alert(str(number)) for number in range(12)))
        weekcast(*command)
    assert [mail["Subject"] for mail in mails[1:]] == ["weekcast: 10 alerts", "weekcast: 2 alerts"]
    assert mails[0]["Bcc"] is None and "<b>" not in mails[0].get_body().get_content()
    message = chat.taken[0]["title"] + chat.taken[0]["message"]
    assert "Fever is high" in message and "Weeks are missing." in message
    assert not any(mark in message for mark in ("<", "@", "[", "://", "\n"))


def test_a_test_message_and_unusable_destinations(weekcast, desk):
    hook = Webhook()
    with hook.serve() as url:
        weekcast("deliver", "--webhook", url, "--test")
        mistyped = weekcast("deliver", "--webhook", url, "--state", desk.state / "typo", "--once", exit_code=1)
    assert "holds no weekcast state" in mistyped.stderr
    assert hook.taken[0]["evidence"] == {"test": True}
    for tables, cause in (
        ([table("webhook", "SECRET")], "not a web address"),
        ([table("apprise", "nothing://SECRET")], "Apprise cannot use"),
        (['[[delivery.webhook]]\nurl_env = "NOT_SET"'], "NOT_SET is not set"),
        ([table("webhook", url)] * 2, "repeats webhook 1"),
    ):
        said = weekcast(*desk.configure(*tables), exit_code=1).output
        assert cause in said and "SECRET" not in said


def test_alerts_fire_in_alertmanager_survive_its_restart_and_resolve_when_withdrawn_or_ended(desk, tmp_path):
    if not shutil.which(Alertmanager.PROGRAM):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {Alertmanager.PROGRAM}")
    manager, wrong, over = Alertmanager(tmp_path), alert("wrong"), alert("over")
    desk.raise_alerts(alert("right", region=HOSTILE), wrong, over)
    desk.configure(table("alertmanager", manager.url, "repeat_seconds = 0.1"))
    with manager.running():
        desk.follow(lambda: len(manager.firing()) == 3, lambda: time.sleep(0.3))
        before = manager.firing()["right"]
    assert (before["labels"]["alertname"], before["labels"]["region"]) == ("weekcast_outbreak", HOSTILE)
    with manager.running():
        desk.follow(
            lambda: len(manager.firing()) == 3,
            lambda: desk.raise_alerts(withdrawal(wrong), end(over)),
            lambda: list(manager.firing()) == ["right"],
        )
        assert manager.firing()["right"]["startsAt"] == before["startsAt"]


def test_the_settings_may_lift_the_age_limit(tmp_path):
    (path := tmp_path / "weekcast.toml").write_text("[delivery]\nmax_age_weeks = inf\n")
    assert load_settings(path).delivery.max_age_weeks == float("inf")


def test_a_destination_that_two_settings_share_is_left_to_whoever_has_it(weekcast, desk, monkeypatch):
    def with_second_process():
        """The first has sent its alert, and will not hear of the next."""
        monkeypatch.setattr(Courier, "take", lambda self, alerts: take(self, alerts) if self not in first else None)
        desk.raise_alerts(alert("b"))
        weekcast(*desk.configure(table("webhook", shared_url), table("webhook", own_url)))

    shared, own, first, take = Webhook(), Webhook(), [], Courier.take
    monkeypatch.setattr(Courier, "take", lambda self, alerts: first.append(self) or take(self, alerts))
    with shared.serve() as shared_url, own.serve() as own_url:
        desk.configure(table("webhook", shared_url))
        desk.raise_alerts(alert("a"))
        desk.follow(lambda: bool(shared.ids), with_second_process)
    assert (shared.ids, own.ids) == (["a"], ["a", "b"])
