"""Build the text reader from the settings and the files they name."""

from weekcast.connectors.formats.lexicons import load_tagger
from weekcast.schemas.settings import Settings
from weekcast.text.reader import Reader


def load_reader(settings: Settings) -> Reader:
    return Reader(load_tagger(settings.text.lexicons), settings.text)
