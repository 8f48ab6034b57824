"""Fill in what the user did not say about a file from the `[[imports]]` settings."""

from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import structs

from weekcast.connectors.importing.options import ImportOptions
from weekcast.schemas.settings import Settings
from weekcast.schemas.settings.imports import TableOptions


def with_rule(options: ImportOptions, path: Path, settings: Settings) -> ImportOptions:
    """A rule for another target, or for the other kind of table, than the user named does not apply."""
    rules = [
        rule
        for rule in settings.imports
        if fnmatchcase(path.name.casefold(), rule.files.casefold())
        and (not options.source or options.source == rule.source)
        and (not options.target or (rule.target in (None, options.target) and not rule.source))
    ]
    return structs.replace(options, rule=max(rules, key=lambda rule: len(rule.files), default=options.rule))


def following_rule(options: ImportOptions) -> ImportOptions:
    """With the rule's settings where the options have none. Its target is left, since a table may name its own."""
    rule, names = options.rule, set(TableOptions.__struct_fields__) - {"target"}
    chosen = {name: getattr(options, name) or getattr(rule, name) for name in names}
    chosen |= {"where": rule.where | options.where, "map": rule.map | options.map}
    if "value" in options.map:
        chosen["column"] = options.column
    if options.cases or options.increments:
        chosen |= {"cases": options.cases, "increments": options.increments, "source": None}
    return structs.replace(options, **chosen)
