"""What `export` and `report` share: which series, and as of when."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click


def with_series(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--target`, `--region`, `--stratum` and `--as-of`, and pass the command the result as `request`."""

    @click.option("--target", help="Only this target.")
    @click.option("--region", help="Only this region, by code or name.")
    @click.option("--stratum", help="Only this part of the population, such as an age group, or `all` for the whole.")
    @click.option("--as-of", metavar="DATE", help="Use what was known at the end of this day or week, in UTC.")
    @wraps(command)
    def wrapper(
        target: str | None, region: str | None, stratum: str | None, as_of: str | None, **arguments: Any
    ) -> Any:
        from weekcast.operations.series import SeriesRequest

        config = click.get_current_context().params["config"]
        return command(request=SeriesRequest(target, region, as_of, config, stratum), **arguments)

    return wrapper
