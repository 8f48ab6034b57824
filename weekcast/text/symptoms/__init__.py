"""From posts to symptom weights, after Lim, Tucker and Kumara (2017)."""

from weekcast.text.symptoms.hidden import hidden_expressions
from weekcast.text.symptoms.weigher import Weigher

__all__ = ["Weigher", "hidden_expressions"]
