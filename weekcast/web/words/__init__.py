"""Numbers, dates, names and alerts as a reader would say them, in each language of the bulletins."""

from weekcast.web.words.language import ENGLISH, Language

__all__ = ["ENGLISH", "Language"]
