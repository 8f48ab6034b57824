"""`weekcast fetch`: download the Wikipedia paper's public data."""

from pathlib import Path

import click

from weekcast.cli.shared.options import FOLDER
from weekcast.cli.shared.outputs import protect_inputs
from weekcast.cli.shared.progress import progress


@click.command("fetch")
@click.argument("folder", type=FOLDER)
@click.option("--url", metavar="URL", help="A mirror of the fluTN/influenza repository, as a tar.gz archive.")
@click.option("--force", is_flag=True, help="Replace files in FOLDER that differ from the download.")
def command(folder: Path, url: str | None, force: bool) -> None:
    """Download weekly Wikipedia views and flu incidence for four countries, 2007 to 2019.

    The data is that of De Toni, Consonni and Montresor (2021), from fluTN/influenza on GitHub. Each country gets a
    folder, such as FOLDER/wiki-italy, with signals.csv, official.csv and the paper's three page lists.
    """
    import asyncio

    from weekcast.connectors.formats.flutn import ARCHIVE_URL, COUNTRIES, convert
    from weekcast.connectors.net.http import HttpClient
    from weekcast.schemas import limits
    from weekcast.schemas.settings import Settings

    async def download() -> bytes:
        async with HttpClient() as http:
            return (await http.get(url or ARCHIVE_URL, most_bytes=limits.FILE_BYTES)).body

    folder.mkdir(parents=True, exist_ok=True)
    with progress("Downloading fluTN/influenza"):
        files = {folder / name: text.encode() for name, text in convert(asyncio.run(download())).items()}
    protect_inputs(Settings(), *files)
    for path, content in files.items():
        if not force and path.exists() and path.read_bytes() != content:
            raise click.ClickException(f"{path} exists and differs from the download: pass --force to replace it")
    for path, content in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    click.echo(f"Wrote {', '.join(f'wiki-{country}' for country in COUNTRIES)} in {folder}. Try:", err=True)
    italy = folder / "wiki-italy"
    click.echo(f"weekcast backtest --signals {italy / 'signals.csv'} --official {italy / 'official.csv'}", err=True)
