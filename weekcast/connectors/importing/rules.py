"""Fill in what the user did not say about a file from the `[[imports]]` settings."""

from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from weekcast.connectors.importing.options import ImportOptions
from weekcast.schemas.settings import Settings


def with_rule(options: ImportOptions, path: Path, settings: Settings) -> ImportOptions:
    """A rule for another target, or for the other kind of table, than the user named does not apply."""
    rules = [
        rule
        for rule in settings.imports
        if fnmatchcase(path.name.casefold(), rule.files.casefold())
        and (not options.source or options.source == rule.source)
        and (not options.target or (rule.target in (None, options.target) and not rule.source))
    ]
    return replace(options, rule=max(rules, key=lambda rule: len(rule.files), default=options.rule))


def following_rule(options: ImportOptions) -> ImportOptions:
    rule = options.rule
    return replace(
        options,
        source=options.source or rule.source,
        region=options.region or rule.region,
        column=options.column or rule.column,
        days=options.days or rule.days,
    )
