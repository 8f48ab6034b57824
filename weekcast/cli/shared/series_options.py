"""What `export` and `report` share: which series, and as of when."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click


def with_series(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--target`, `--region` and `--as-of`, and pass the command the result as `request`."""

    @click.option("--target", help="Only this target.")
    @click.option("--region", help="Only this region, by code or name.")
    @click.option("--as-of", metavar="DATE", help="Use what was known at the end of this day or week, in UTC.")
    @wraps(command)
    def wrapper(target: str | None, region: str | None, as_of: str | None, **arguments: Any) -> Any:
        from weekcast.operations.series import SeriesRequest

        config = click.get_current_context().params["config"]
        return command(request=SeriesRequest(target, region, as_of, config), **arguments)

    return wrapper
