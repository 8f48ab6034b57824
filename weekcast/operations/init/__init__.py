"""Go from a table of official figures to settings and a first estimate: the work of `weekcast init`."""

from weekcast.operations.init.settings import Request
from weekcast.operations.init.steps import Outcome, initialise

__all__ = ["Outcome", "Request", "initialise"]
