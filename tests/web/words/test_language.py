import re
import tomllib

import pytest

from weekcast.schemas.errors import Misuse
from weekcast.schemas.weeks import Calendar
from weekcast.web.words.language import PHRASES, Language


def blanks(path):
    """The blanks of each phrase. A singular may leave its count out."""
    tables = tomllib.loads(path.read_text("utf-8"))
    return {
        (table, key): [set(re.findall(r"{\w+}", one)) - {"{count}"} for one in ([text] if type(text) is str else text)]
        for table, phrases in tables.items()
        for key, text in phrases.items()
    }


@pytest.mark.parametrize("code", ["es", "pt", "fr", "de", "it"])
def test_a_translation_has_every_phrase_with_the_same_blanks(code):
    assert blanks(PHRASES / f"{code}.toml") == blanks(PHRASES / "en.toml")


@pytest.mark.parametrize(
    ("tag", "number", "percent", "week"),
    [
        ("en", "1,234,567.9", "26%", "26 January to 1 February 2015"),
        ("es", "1.234.567,9", "26\xa0%", "26 de enero al 1 de febrero de 2015"),
        ("pt", "1.234.567,9", "26%", "26 de janeiro a 1 de fevereiro de 2015"),
        ("fr", "1\u202f234\u202f567,9", "26\xa0%", "26 janvier au 1 février 2015"),
        ("DE", "1.234.567,9", "26\xa0%", "26. Januar bis 1. Februar 2015"),
        ("it", "1.234.567,9", "26%", "26 gennaio al 1 febbraio 2015"),
        ("es_MX", "1,234,567.9", "26%", "26 de enero al 1 de febrero de 2015"),
    ],
)
def test_numbers_and_dates_follow_the_language(tag, number, percent, week):
    t = Language(tag)
    assert (t.number(1234567.89, 1), t.percent(0.256).replace("\u202f", "\xa0")) == (number, percent)
    assert t.week(Calendar.ISO.parse("2015-W05"), Calendar.ISO) == week


@pytest.mark.parametrize("tag", ["nl", "German", "", "../en", "de-XX"])
def test_another_language_is_refused(tag):
    with pytest.raises(Misuse, match="use de, en, es, fr, it, pt"):
        Language(tag)
