"""The hashing key of a backup, as a file of its own. With both, a reader could test guessed authors and words."""

import os
from pathlib import Path

from weekcast.connectors.files import write_whole
from weekcast.schemas.errors import WeekcastError

_START = "weekcast hashing key, format 1: "
_MOST_BYTES = 1_000


def usual_key_file(fingerprint: str) -> Path:
    """Where this user keeps the key with that fingerprint: away from wherever backups are put."""
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return Path(data, "weekcast", "keys", f"{fingerprint}.key")


def save_key(path: Path, secret: bytes) -> None:
    """Only the file's owner can read it. Another deployment's key is never replaced."""
    try:
        if not path.exists():
            write_whole(path, f"{_START}{secret.hex()}\n".encode(), mode=0o600)
        elif read_key(path) != secret:
            raise WeekcastError(f"{path} holds another deployment's key: name a new file with --key")
    except OSError as error:
        raise WeekcastError(
            f"cannot save the hashing key in {path}: {error.strerror}. Name a file with --key"
        ) from None


def read_key(path: Path) -> bytes:
    with open(path, "rb") as file:
        text = file.read(_MOST_BYTES).decode(errors="replace")
    try:
        if text.startswith(_START):
            return bytes.fromhex(text.removeprefix(_START))
    except ValueError:
        pass
    raise WeekcastError(f"{path} is not a key that `weekcast backup` saved")
