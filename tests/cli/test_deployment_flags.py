import click
import pytest
from click.testing import CliRunner

from weekcast.cli.shared.deployment import with_deployment


@click.command()
@click.option("--kafka", is_flag=True)
@with_deployment
def which(deployment, kafka):
    click.echo(deployment)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("", "from-variable\n"),
        ("--state typed", "typed\n"),
        ("--kafka", "weekcast.* at broker.invalid:1\n"),
        ("--prefix flu", "flu.* at broker.invalid:1\n"),
        ("--state typed --prefix flu", "give only one\n"),
    ],
)
def test_a_flag_chooses_the_deployment_whatever_the_variables_say(flags, said):
    variables = {"WEEKCAST_STATE": "from-variable", "WEEKCAST_BROKER": "broker.invalid:1"}
    assert CliRunner().invoke(which, flags.split(), env=variables).output.endswith(said)
