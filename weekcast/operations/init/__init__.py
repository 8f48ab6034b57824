"""Go from a table of official figures to settings and a first estimate: the work of `weekcast init`."""

from weekcast.operations.init.settings import Request
from weekcast.operations.init.steps import Initialised, initialise

__all__ = ["Initialised", "Request", "initialise"]
