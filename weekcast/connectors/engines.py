"""Build the engine's two halves from the settings and the files they name."""

from weekcast.connectors.formats.known_illness import load_known
from weekcast.engine.board.board import Board
from weekcast.engine.counting.text_reading import TextTools
from weekcast.models.registry import check_model
from weekcast.schemas.errors import WeekcastError
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.news import PRIORITY_DISEASES


def load_text_tools(settings: Settings) -> TextTools:
    """This takes about a second, so share the result between counters."""
    from weekcast.connectors.definitions import definitions
    from weekcast.connectors.formats.topic_model import topic_labeller
    from weekcast.connectors.readers import load_reader
    from weekcast.text.keywords import keyword_labeller
    from weekcast.text.symptoms import Weigher

    syndromes = settings.syndromes
    weigher = Weigher(syndromes, load_known(syndromes.known).hidden_expressions) if syndromes.enabled else None
    reader, topics, keywords = load_reader(settings), topic_labeller(settings.topics), keyword_labeller(settings.news)
    return TextTools(reader, topics, keywords, weigher, definitions(settings, reader.tagger.lexicon.own))


def load_board(settings: Settings, partitions: int = 1) -> Board:
    """An empty board. A target with an unknown model is refused here, before any event is read."""
    from weekcast.connectors.tables import read_names

    for target in settings.targets:
        check_model(target)
    if settings.news.priority_diseases != PRIORITY_DISEASES:
        _check_priority_diseases(settings)
    name_lists = {target.only: read_names(target.only) for target in settings.targets if target.only}
    return Board(settings, partitions, name_lists, load_known(settings.syndromes.known))


def _check_priority_diseases(settings: Settings) -> None:
    """A name that is no concept would never be reported."""
    from weekcast.connectors.formats.lexicons import load_tagger
    from weekcast.text.medical.search import concept_named

    lexicon = load_tagger(settings.text.lexicons).lexicon
    diseases = {name for name, kind in lexicon.concepts if kind == "disease"}
    for name in settings.news.priority_diseases:
        if name not in diseases:
            meant = concept_named(lexicon.terms, name)
            hint = f"write `{meant}`" if meant in diseases else "`weekcast lexicon show --type disease` lists them"
            raise WeekcastError(f"in `news.priority_diseases`, `{name}` is not the name of a disease's concept: {hint}")
