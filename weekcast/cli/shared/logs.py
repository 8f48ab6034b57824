"""Logs of the commands that keep running."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import orjson

from weekcast.schemas.times import format_time

_LIBRARIES = ("faust", "mode", "aiokafka", "kafka")
"""They log each retry as an error. weekcast says itself what went wrong, once."""
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"{format_time(record.created)} {record.levelname.lower()}: {super().format(record)}"


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = {"time": format_time(record.created), "level": record.levelname.lower(), "logger": record.name}
        extra = {name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS}
        return orjson.dumps(fields | {"message": super().format(record)} | extra, default=str).decode()


@contextmanager
def logging_to_stderr(as_json: bool, verbose: bool) -> Iterator[None]:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Json() if as_json else _Text())
    logging.getLogger("weekcast").setLevel(logging.INFO)
    for name in _LIBRARIES:
        logging.getLogger(name).setLevel(logging.INFO if verbose else logging.WARNING)
    handler.addFilter(lambda record: verbose or record.name.partition(".")[0] not in _LIBRARIES)
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
