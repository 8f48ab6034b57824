"""Make a new deployment from a backup, in a folder or on any number of Kafka's partitions."""

from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from weekcast.connectors.engines import load_board, load_text_tools
from weekcast.connectors.files import write_whole
from weekcast.connectors.storage import folder as folders
from weekcast.connectors.storage.backup_file import Backup, read_backup
from weekcast.connectors.storage.store import EVENTS, POSITION, Message, key_from_environment, output_message
from weekcast.engine.counting.counter import Counter
from weekcast.engine.snapshot import Snapshot, laid_out
from weekcast.engine.state import Layout
from weekcast.operations.backup import side_folders
from weekcast.operations.deployment import Deployment, FolderDeployment, on_kafka, with_settings
from weekcast.operations.states import in_stored_calendar, require_no_workers
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings


def restore(deployment: Deployment, path: Path) -> Backup:
    """The deployment must have no state. One that is interrupted leaves it without, and can be made again."""
    backup = read_backup(path)
    settings = in_stored_calendar(deployment, backup.snapshot.counters)
    _check_key(backup, settings)
    deployment = with_settings(deployment, settings)
    if isinstance(deployment, FolderDeployment):
        _into_folder(deployment, backup)
    else:
        _into_topics(deployment, backup)
    return backup


def _check_key(backup: Backup, settings: Settings) -> None:
    if not (secret := key_from_environment() or backup.secret):
        raise WeekcastError("this deployment kept its hashing key in WEEKCAST_HASH_KEY: set that to the same key")
    counters = backup.snapshot.counters
    layout = {Layout.CHUNK: counters[0][Layout.CHUNK]}
    Counter(settings, secret, lambda: load_text_tools(settings), 0, len(counters), layout)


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
    for folder, files in zip(side_folders(deployment), (backup.bulletins, backup.cursors), strict=True):
        for name, content in files.items():
            write_whole(folder / name, content)


def _into_folder(deployment: FolderDeployment, backup: Backup) -> None:
    path = deployment.path
    with deployment.lock("writer"):
        if folders.has_state(path):
            raise WeekcastError(f"{path} already holds a deployment: restore into another folder")
        snapshot, outputs = _laid_out(backup, deployment.settings, 1)
        read_marks = {name: chunk for name, chunk in backup.snapshot.counters[0].items() if folders.is_read_mark(name)}
        _write_beside(deployment, backup)
        with TemporaryDirectory(dir=path) as draft:
            with closing(folders.Folder(Path(draft), backup.secret)) as folder:
                folder.commit(folders.COUNTER, snapshot.counters[0] | read_marks, [])
                folder.commit(folders.BOARD, snapshot.board, outputs)
            for file in (*Path(draft).glob("*.jsonl"), Path(draft, folders.DATABASE)):
                file.replace(path / file.name)


def _into_topics(deployment: Deployment, backup: Backup) -> None:
    from weekcast.connectors.kafka.store import commit_together, shared_secret, with_outbox
    from weekcast.connectors.kafka.topics import BOARD, COUNTS, ensure_topics
    from weekcast.connectors.kafka.whole_state import claimed

    settings, kafka = deployment.settings, deployment.settings.kafka
    require_no_workers(deployment)
    partitions = ensure_topics(settings)[EVENTS]
    snapshot, outputs = _laid_out(backup, settings, partitions)

    async def write() -> None:
        async with claimed(kafka, [(BOARD, 0), *((COUNTS, one) for one in range(partitions))]) as (stores, stored):
            if any(stored) or await shared_secret(kafka, backup.secret) != (key_from_environment() or backup.secret):
                raise WeekcastError(f"{deployment} has been used before: restore under another --prefix")
            _write_beside(deployment, backup)
            await commit_together(stores, [with_outbox(snapshot.board, outputs), *snapshot.counters], [])
        async with claimed(kafka, [(BOARD, 0)]):  # Whoever claims the board sends its outbox.
            pass

    on_kafka(deployment, write())
