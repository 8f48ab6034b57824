"""Loading a folder, as `import` does."""

import asyncio
import subprocess
import sys

import pytest

from tests.streams.seasons import flat, result, season
from weekcast.operations.deployment import FolderDeployment
from weekcast.schemas.codec import encode
from weekcast.schemas.events import Official
from weekcast.schemas.settings import Settings
from weekcast.streams.embedded.session import run_events
from weekcast.streams.embedded.writer import loading

FIGURES = [event for event in flat(season()) if isinstance(event, Official)]


def test_a_load_that_is_cancelled_is_finished_by_the_next_as_a_run_would(tmp_path):
    async def load(events, cancelled):
        async with loading(Settings(), tmp_path / "loaded") as loader:
            await loader.deliver(list(map(encode, events)))
            if cancelled:
                asyncio.current_task().cancel()
            await loader.finish()

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(load(FIGURES, cancelled=True))
    asyncio.run(load([], cancelled=False))
    board = FolderDeployment(Settings(), tmp_path / "loaded").board()
    assert board.nowcasts.current()
    assert result(board) == result(run_events(Settings(), tmp_path / "run", [FIGURES]))


def test_loading_needs_no_faust():
    code = "import sys, weekcast.streams.embedded.handover; sys.exit(' '.join({'faust'} & set(sys.modules)) or 0)"
    subprocess.run([sys.executable, "-c", code], check=True)
