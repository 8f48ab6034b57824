"""Which of a hub's targets the user's figures are."""

from collections.abc import Collection, Sequence

from weekcast.connectors.hubs import flusight
from weekcast.connectors.tables.cells import heading_key
from weekcast.connectors.tables.table import listed
from weekcast.connectors.tables.vocabulary import words
from weekcast.schemas.errors import WeekcastError


def namesake(target: str | None, hub_targets: Collection[str]) -> str | None:
    """The hub's target of that name, or else the only one whose name has those words.

    >>> namesake("ili", ["ILI incidence", "ARI incidence"]), namesake("incidence", ["ILI incidence", "ARI incidence"])
    ('ILI incidence', None)
    """
    if not target:
        return None
    same = [name for name in hub_targets if heading_key(name) == heading_key(target)]
    found = same or [name for name in hub_targets if set(words(target)) <= set(words(name))]
    return found[0] if len(found) == 1 else None


def candidates(own: Collection[str], name: str, hub_targets: Collection[str]) -> list[str]:
    """Those of the user's targets that may be the hub's `name`. An only one may, unless it is named like another."""
    return [one for one in own if namesake(one, hub_targets) in ((name, None) if len(own) == 1 else (name,))]


def hub_target_named(typed: str, hub_targets: Collection[str]) -> str:
    if found := namesake(typed, hub_targets):
        return found
    raise WeekcastError(f"`{typed}` is not one of the targets {listed(sorted(hub_targets))}")


def paired_targets(typed: Sequence[str], own: Collection[str], weekly: Collection[str]) -> dict[str, str]:
    """For each of the hub's `weekly` targets to write, which of the user's `own` it is.

    Each of `typed` is the hub's name, or `OWN=NAME`. Without any, targets are paired by their names.

    >>> paired_targets(["beds=wk inc rsv hosp"], ["beds", "visits"], ["wk inc rsv hosp", "wk inc rsv prop ed visits"])
    {'wk inc rsv hosp': 'beds'}
    """
    pairs = [_pair(one, own, weekly) for one in typed]
    pairs = pairs or [(name, target) for target in sorted(own) if (name := namesake(target, weekly))]
    if not pairs:
        raise WeekcastError(f"say which of the hub's targets the figures are, with --hub-target: {listed([*weekly])}")
    for name, target in pairs:
        if (other := dict(pairs)[name]) != target:
            raise WeekcastError(f"both `{target}` and `{other}` would be `{name}`: choose with --hub-target")
    return dict(pairs)


def _pair(typed: str, own: Collection[str], weekly: Collection[str]) -> tuple[str, str]:
    target, _, name = typed.rpartition("=")
    if name.strip().lower() in flusight.OF_ADMISSIONS and flusight.ADMISSIONS in weekly:
        name = flusight.ADMISSIONS
    name = hub_target_named(name, weekly)
    if target:
        return name, hub_target_named(target, own)
    if len(found := candidates(own, name, weekly)) != 1:
        choice = f'--target, or as in --hub-target "{min(own)}={name}"'
        raise WeekcastError(f"the figures have the targets {listed(sorted(own))}: say which is `{name}`, with {choice}")
    return name, min(found)
