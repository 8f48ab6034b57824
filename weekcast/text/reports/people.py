"""Whom a report is about: the author's household, or someone whom it may name.

One post cannot show whether a name is a friend's or a star's. The board sees that when many posts share it.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from weekcast.compiled import kernel
from weekcast.text.places.prose import places_named
from weekcast.text.reports import words as w

_MOST_NAMES = 4
_REACH_WORDS = 15
"""A name that is further from the illness than this is taken to have nothing to do with it."""
_POSSIBLE, _SURE = 1, 2

Names = tuple[list[int], list[int]]
"""Indices of words: those written as names, and those that are only in no dictionary, or are handles."""


def names_of_others(words: w.ReportWords, texts: Sequence[str]) -> list[Names | None]:
    """The names in each report, or None if it is about its author's household."""
    is_own, grades = _grades(words.bounds, words.marks)
    found: list[Names | None] = [None if own else ([], []) for own in is_own.tolist()]
    at = np.flatnonzero(grades)
    owners, may_be_place = np.searchsorted(words.bounds, at, "right") - 1, words.marks[at] & w.TITLE
    columns = (at, owners, grades[at], may_be_place, words.starts[at], words.ends[at])
    for index, text, grade, titled, start, end in zip(*(column.tolist() for column in columns), strict=True):
        if (names := found[text]) and len(own := names[grade != _SURE]) < _MOST_NAMES:
            own += () if titled and _is_place(texts[text][start:end]) else (index,)
    return found


@lru_cache(maxsize=8_192)
def _is_place(word: str) -> bool:
    return bool(places_named(word, ()))


@kernel
def _grades(bounds: np.ndarray, all_marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each text is about the household and, if it is not, how much like a name each of its words is."""
    is_own, grades = np.ones(len(bounds) - 1, np.bool_), np.zeros(len(all_marks), np.int8)
    for text in range(len(is_own)):
        marks, speaks_of_another, illness = all_marks[bounds[text] : bounds[text + 1]], False, -1
        for at, mark in enumerate(marks):
            speaks_of_another = speaks_of_another or mark & w.OTHER > 0
            if illness < 0 and mark & w.ILL and not _is_own(marks, at):
                illness, is_own[text] = at, False
        for at in range(max(illness - _REACH_WORDS, 0), min(illness + _REACH_WORDS, len(marks)) * (illness >= 0)):
            if _may_be_name(marks, at):
                is_sure = _is_subject(marks, at) or marks[at] & (w.TITLE | w.OPENS) == w.TITLE
                is_sure = is_sure or (speaks_of_another and marks[at] & (w.HANDLE | w.CAPITAL) > 0)
                grades[bounds[text] + at] = _SURE if is_sure else _POSSIBLE
    return is_own, grades


@kernel
def _is_own(marks: np.ndarray, illness: int) -> bool:
    """The nearest word for a person before the illness decides, or else the first one after it."""
    verb = -1
    for step in range(1, len(marks)):
        at = illness - step if step <= illness else step
        if marks[at] & w.AUTHOR:
            return verb in (-1, at + 1)  # Not so in "my queen has".
        if marks[at] & w.HOUSEHOLD:
            return True
        if marks[at] & w.HAS:
            verb = at if at < illness else verb
        elif marks[at] & w.OTHER or (marks[at] & (w.CAPITAL | w.HANDLE) and _may_be_name(marks, at)):
            return False
    return False


@kernel
def _may_be_name(marks: np.ndarray, at: int) -> bool:
    if marks[at] & (w.KNOWN | w.MENTION | w.ODD):
        return False
    if marks[at] & (w.HANDLE | w.HASHTAG):
        return True
    if marks[at] & w.EITHER and not (marks[at] & w.CAPITAL and _is_subject(marks, at)):
        return False
    # What follows "at" or "in" is a place, a shop or an event, also in its later words.
    for before in range(at - 1, max(at - 1 - _MOST_NAMES, -1), -1):
        if marks[before] & w.AT or not marks[before] & w.TITLE:
            return not marks[before] & w.AT
    return True


@kernel
def _is_subject(marks: np.ndarray, at: int) -> bool:
    return marks[at] & w.POSSESSIVE > 0 or (at + 1 < len(marks) and marks[at + 1] & w.HAS > 0)
