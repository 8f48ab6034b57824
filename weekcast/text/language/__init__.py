"""The language of short texts, among the 97 of langid's model."""

from weekcast.text.language.identifier import UNDETERMINED, LanguageIdentifier, identify_languages

__all__ = ["UNDETERMINED", "LanguageIdentifier", "identify_languages"]
