"""`weekcast schema`."""

import json

import click

from weekcast.schemas.json_schema import RECORDS, json_schema


@click.command("schema")
@click.argument("topic", type=click.Choice(list(RECORDS), case_sensitive=False), default="events")
def command(topic: str) -> None:
    """Print the JSON Schema (draft 2020-12) of one record of a topic, by default of an event.

    The schema of events leaves out the raw posts of Twitter, GNIP, Bluesky and Mastodon, which are accepted too.
    """
    click.echo(json.dumps(json_schema(topic), indent=2))
