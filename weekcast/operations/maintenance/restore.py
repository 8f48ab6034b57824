"""Make a new deployment from a backup, in a folder or on any number of Kafka's partitions."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from weekcast.connectors.engines import load_board
from weekcast.connectors.storage import folder as folders
from weekcast.connectors.storage.backup_file import Backup, read_backup
from weekcast.connectors.storage.key_files import read_key, usual_key_file
from weekcast.connectors.storage.store import EVENTS, POSITION, Message, key_from_environment, output_message
from weekcast.engine.counting.hashing_key import HashingKey
from weekcast.engine.snapshot import Snapshot, laid_out, remembers_ids, under_new_key
from weekcast.operations.deployment import Deployment, FolderDeployment, on_kafka, with_settings
from weekcast.operations.maintenance.states import in_stored_calendar, require_no_workers
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings


def restore(deployment: Deployment, path: Path, key_file: Path | None = None, new_key: bool = False) -> Backup:
    """The deployment must have no state. One that is interrupted leaves it without, and can be made again."""
    backup = read_backup(path)
    settings = in_stored_calendar(deployment, backup.snapshot.counters)
    secret = None if new_key else _own_key(backup.snapshot, key_file)
    if not (secret or new_key) and remembers_ids(backup.snapshot, settings):
        raise WeekcastError(
            f"{path} needs its hashing key, to know the posts that it has counted. Give --key with the file "
            f"{usual_key_file(backup.snapshot.key_fingerprint).name} from where the backup was made, or set "
            "WEEKCAST_HASH_KEY if it was kept there. If the key is lost, --new-key restores all the counts without it"
        )

    def keyed(actual: bytes) -> Backup:
        """The backup for a deployment that has this key."""
        fingerprint = HashingKey.of(actual).fingerprint
        if fingerprint == backup.snapshot.key_fingerprint:
            return backup
        if secret:
            raise _used_before(deployment)
        snapshot = under_new_key(backup.snapshot, settings, partial(load_board, settings), fingerprint)
        return structs.replace(backup, snapshot=snapshot)

    deployment = with_settings(deployment, settings)
    if isinstance(deployment, FolderDeployment):
        _into_folder(deployment, secret, keyed)
    else:
        _into_topics(deployment, secret, keyed)
    return backup


def _own_key(snapshot: Snapshot, key_file: Path | None) -> bytes | None:
    """The key that the backup was hashed with, if it is at hand."""
    if secret := key_from_environment():
        source = "WEEKCAST_HASH_KEY"
    elif (file := key_file or usual_key_file(snapshot.key_fingerprint)).exists():
        secret, source = read_key(file), str(file)
    if secret and HashingKey.of(secret).fingerprint != snapshot.key_fingerprint:
        raise WeekcastError(f"the backup was hashed with another key than that in {source}: give its own, or --new-key")
    return secret


def _used_before(deployment: Deployment) -> WeekcastError:
    return WeekcastError(f"{deployment} has been used before: restore under another --prefix")


def _laid_out(backup: Backup, settings: Settings, partitions: int) -> tuple[Snapshot, list[Message]]:
    """The state, and the outputs that the new deployment starts with: every alert, and the current nowcasts."""
    snapshot = laid_out(backup.snapshot, settings, partial(load_board, settings), partitions)
    snapshot.board.pop(POSITION, None)
    board = load_board(settings, partitions)
    board.load(snapshot.board)
    return snapshot, list(dict.fromkeys([*backup.outputs, *map(output_message, board.nowcasts.current())]))


def _write_beside(deployment: Deployment, backup: Backup) -> None:
    """What lies beside the state. It goes first, since without the state it does no harm."""
    if backup.notes:
        deployment.notes().write(backup.notes)
    for opened, saved in ((deployment.bulletins(), backup.bulletins), (deployment.cursors(), backup.cursors)):
        with opened as documents:
            for name, content in saved.items():
                documents.put(name, content)


def _into_folder(deployment: FolderDeployment, secret: bytes | None, keyed: Callable[[bytes], Backup]) -> None:
    path = deployment.path
    with deployment.lock("writer"):
        if folders.has_state(path):
            raise WeekcastError(f"{path} already holds a deployment: restore into another folder")
        with TemporaryDirectory(dir=path) as draft:
            with closing(folders.Folder(Path(draft), secret)) as folder:
                backup = keyed(folder.secret)
                snapshot, outputs = _laid_out(backup, deployment.settings, 1)
                first = backup.snapshot.counters[0]
                read_marks = {name: chunk for name, chunk in first.items() if folders.is_read_mark(name)}
                _write_beside(deployment, backup)
                folder.commit(folders.COUNTER, snapshot.counters[0] | read_marks, [])
                folder.commit(folders.BOARD, snapshot.board, outputs)
            for file in (*Path(draft).glob("*.jsonl"), Path(draft, folders.DATABASE)):
                file.replace(path / file.name)


def _into_topics(deployment: Deployment, secret: bytes | None, keyed: Callable[[bytes], Backup]) -> None:
    from weekcast.connectors.kafka.store import commit_together, shared_secret, with_outbox
    from weekcast.connectors.kafka.topics import BOARD, COUNTS, ensure_topics
    from weekcast.connectors.kafka.whole_state import claimed

    settings, kafka = deployment.settings, deployment.settings.kafka
    require_no_workers(deployment)
    partitions = ensure_topics(settings)[EVENTS]
    backup = keyed(on_kafka(deployment, shared_secret(kafka, secret)))
    snapshot, outputs = _laid_out(backup, settings, partitions)

    async def write() -> None:
        async with claimed(kafka, [(BOARD, 0), *((COUNTS, one) for one in range(partitions))]) as (stores, stored):
            if any(stored):
                raise _used_before(deployment)
            _write_beside(deployment, backup)
            await commit_together(stores, [with_outbox(snapshot.board, outputs), *snapshot.counters], [])
        async with claimed(kafka, [(BOARD, 0)]):  # Whoever claims the board sends its outbox.
            pass

    on_kafka(deployment, write())
