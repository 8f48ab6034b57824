"""One spelling for all the ways in which a place's name is typed."""

import re
import unicodedata

_SEPARATORS = ",;/\\|()[]{}<>+&!?:~*=\n"
_ASCII = bytes(
    ord(character.lower() if character.isalnum() else "," if character in _SEPARATORS else " ")
    for character in map(chr, range(128))
).ljust(256)
_INITIAL = re.compile(r"\.(?<=\b\w\.)(?=\w\b)")
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
_PLAIN_LETTERS = {"ß": "ss", "ø": "o", "ł": "l", "ı": "i", "đ": "d", "æ": "ae", "أ": "ا", "إ": "ا", "ة": "ه"}
_APOSTROPHES = "'’ʻʼ‘`"
_CHARACTERS_KEPT = 20_000


class _Folding(dict[int, str]):
    """A table for `str.translate` that fills itself as characters are met."""

    def __missing__(self, point: int) -> str:
        if len(self) > _CHARACTERS_KEPT:
            self.clear()
        folded = self[point] = "".join(map(_fold, unicodedata.normalize("NFKD", chr(point))))
        return folded


def _fold(character: str) -> str:
    if character in _APOSTROPHES or "\u0300" <= character <= "\u036f" or "\u064b" <= character <= "\u0655":
        return ""
    if character.isascii():
        return chr(_ASCII[ord(character)])
    if unicodedata.category(character)[0] in "LM" and character != "\ufe0f":
        return _PLAIN_LETTERS.get(character.lower(), character.lower())
    return character if "\U0001f1e6" <= character <= "\U0001f1ff" else ","


_FOLDING = _Folding()


def parts_of(text: str) -> list[str]:
    """The stretches between commas, slashes, emoji and the like, in lower case and without accents.

    >>> [part.split() for part in parts_of("São Paulo → Washington, D.C.")]
    [['sao', 'paulo'], ['washington'], ['dc']]
    """
    if "." in text:
        text = _INITIAL.sub("", text)
    text = text.replace(" - ", ",")
    if text.isascii():
        return text.encode().translate(_ASCII, b"'`").decode().split(",")
    return _FLAG.sub(r",\g<0>,", text).translate(_FOLDING).split(",")


def key_of(name: str) -> str:
    """The spelling under which the gazetteer lists a name."""
    return " ".join(" ".join(parts_of(name)).split())
