"""A model's own parameters, from a target's `parameters` table."""

from typing import TypeVar

import msgspec

from weekcast.schemas.errors import WeekcastError, validation_problem
from weekcast.schemas.settings import Target
from weekcast.schemas.settings.base import Section

Parameters = TypeVar("Parameters", bound=Section)


def read_parameters(target: Target, kind: type[Parameters]) -> Parameters:
    """Validate the target's parameters as a `kind`."""
    try:
        return msgspec.convert(target.parameters, kind)
    except msgspec.ValidationError as error:
        names = ", ".join(kind.__struct_fields__) or "no parameters"
        problem = validation_problem(error)
        raise WeekcastError(f"model {target.model!r} of {target.name!r}: {problem}; it takes {names}") from None
