"""The options that `weekcast topics` trains by, and the loading of the files they name."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from weekcast.cli.shared.event_input import EventInput
from weekcast.cli.shared.options import FILE, FILE_OR_STDIN, with_settings
from weekcast.schemas.errors import WeekcastError

if TYPE_CHECKING:
    from weekcast.models.topics.alignment import Dictionaries
    from weekcast.schemas.settings import Settings
    from weekcast.studies.topics import Material, Posts

say = partial(click.echo, err=True)


def training_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--seed", type=click.IntRange(min=0), default=0, help="The same seed gives the same topics."),
        click.option("--iterations", type=click.IntRange(min=1), default=2000, help="Gibbs sampling sweeps."),
        click.option(
            "--min-authors", type=click.IntRange(min=5), default=5, help="Leave out words that fewer authors use."
        ),
        click.option("--stop-words", type=FILE, help="A file of more words to leave out."),
        click.option(
            "--language",
            "languages",
            multiple=True,
            metavar="en,es",
            help="By default, those that are aligned, or else the posts' commonest.",
        ),
        click.option(
            "--replace-words/--no-replace-words",
            default=None,
            help="Align posts by the dictionaries. By default, only if there are no translations.",
        ),
        click.option(
            "--dictionary",
            type=(str, str, FILE),
            multiple=True,
            metavar="FROM TO FILE",
            help="Pairs of words, such as `en es words.txt`, for word replacement and for MTA. Repeatable.",
        ),
        click.option("--translations", type=FILE, multiple=True, help="Aligned texts: JSON lines or a table."),
        click.argument("files", nargs=-1, type=FILE_OR_STDIN),
    ):
        function = option(function)
    return with_settings(function)


def load_posts(settings: "Settings", files: Sequence[Path]) -> "Posts":
    from weekcast.connectors.readers import load_reader
    from weekcast.studies.standing_posts import standing_posts
    from weekcast.studies.topics import Posts

    source = EventInput(files)
    posts = standing_posts(chain.from_iterable(source.events(settings.calendar)))
    source.finish()
    if not posts:
        if files:
            raise WeekcastError(f"no posts, reposts aside, in {', '.join(map(str, files))}")
        return Posts([], [], [])
    reading = load_reader(settings).read_posts(posts)
    return Posts(posts, reading.langs, reading.regions)


def load_material(
    settings: "Settings",
    files: Sequence[Path],
    translations: Sequence[Path],
    dictionary: Sequence[tuple[str, str, Path]],
    replace_words: bool | None,
    languages: Sequence[str],
    stop_words: Path | None,
) -> "tuple[Material, Dictionaries]":
    from weekcast.connectors.files import read_text
    from weekcast.connectors.formats.topic_files import language_code, read_dictionaries, read_translations
    from weekcast.studies.topics import Material

    if not files and not translations:
        raise click.UsageError("Give files of posts, --translations, or both.")
    if replace_words and not dictionary:
        raise click.UsageError("--replace-words needs a --dictionary.")
    codes = [language_code(code) for code in " ".join(languages).replace(",", " ").split()]
    dropped = read_text(stop_words).replace(",", " ").replace(";", " ").split() if stop_words else []
    dictionaries = read_dictionaries(dictionary)
    texts = [text for path in translations for text in read_translations(path, say)]
    replacing = dictionaries if (not translations if replace_words is None else replace_words) else {}
    material = Material(load_posts(settings, files), texts, replacing, codes, dropped)
    if material.other_languages:
        say(f"Left out {material.other_languages:,} posts in languages other than {', '.join(material.languages)}.")
    return material, dictionaries
