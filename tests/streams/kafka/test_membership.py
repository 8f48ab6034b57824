"""A worker that the brokers refuse, or whose rules differ from the others', ends and says why."""

from contextlib import closing

import pytest
from kafka import KafkaAdminClient
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType

from weekcast.schemas.settings import parse_settings
from weekcast.streams.kafka.membership import protocol_name

LEXICON = '[text]\nlexicons = ["terms.txt"]'


def refusal(worker):
    assert worker.exit_code() == 1, worker.log
    assert "Traceback" not in worker.log
    return worker.log


def test_rules_are_told_apart_by_content_and_not_by_place(tmp_path):
    def name(folder, terms, more=""):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "terms.txt").write_text(terms)
        return protocol_name(parse_settings(f"{more}\n{LEXICON}", tmp_path / folder / "weekcast.toml"))

    assert name("a", "lurgy") == name("b", "lurgy", "[web]\nport = 1234\n[kafka]\ncheckpoint_seconds = 1")
    changes = ("delay = 3", "max_ids = 5", '[news]\nkeywords = ["flu"]', '[[targets]]\nname = "flu"')
    names = [name("c", "lurgy"), name("d", "grippe"), *(name(str(i), "lurgy", more) for i, more in enumerate(changes))]
    assert len(set(names)) == len(names)


@pytest.mark.kafka
def test_a_worker_with_other_settings_is_refused_until_the_others_have_gone(cluster):
    first = cluster.worker()
    first.ready()
    cluster.configure(top="[text]\nplaces_in_text = true")
    impatient, refused = cluster.worker(), cluster.worker()
    impatient.wait_until(lambda: "waiting for workers" in impatient.log)
    impatient.stop()
    assert "other settings or files for `text`," in refusal(refused)
    assert first.ready()["partitions"] == [0, 1, 2]
    first.kill()
    assert cluster.worker().ready()["partitions"] == [0, 1, 2]


@pytest.mark.kafka
def test_a_session_shorter_than_the_broker_allows(cluster):
    cluster.configure(session_seconds=1)
    assert "group.min.session.timeout.ms" in refusal(cluster.worker())


@pytest.mark.kafka
@pytest.mark.parametrize(
    ("kind", "suffix", "message"),
    [
        (ResourceType.GROUP, "", "the consumer group"),
        (ResourceType.TRANSACTIONAL_ID, ".board-state-0", "the transactional ids"),
    ],
)
def test_a_missing_acl(cluster, kind, suffix, message):
    resource = ResourcePattern(kind, cluster.settings.kafka.prefix + suffix)
    with closing(KafkaAdminClient(bootstrap_servers=cluster.settings.kafka.brokers)) as admin:
        admin.create_acls([ACL("User:someone-else", "*", ACLOperation.ALL, ACLPermissionType.ALLOW, resource)])
    assert message in refusal(cluster.worker())
