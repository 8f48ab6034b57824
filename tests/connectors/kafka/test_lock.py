import signal
import subprocess
import sys

import pytest

from weekcast.connectors.kafka.lock import group_lock
from weekcast.connectors.storage.folder import InUse

pytestmark = pytest.mark.kafka

HOLDER = """
import sys
from pathlib import Path
from weekcast.connectors.kafka.lock import group_lock
from weekcast.connectors.settings_file import load_settings

with group_lock(load_settings(Path(sys.argv[1])), "job") as is_held:
    print("joined", flush=True)
    input()
    print(is_held())
"""


def test_one_process_has_the_lock_and_one_that_froze_knows_that_it_has_lost_it(cluster):
    command = [sys.executable, "-c", HOLDER, cluster.config]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        try:
            assert holder.stdout.readline() == "joined\n"
            with pytest.raises(InUse), group_lock(cluster.settings, "job"):
                pass
            with group_lock(cluster.settings, "another job"):
                holder.send_signal(signal.SIGSTOP)
            with group_lock(cluster.settings, "job", wait_seconds=120):
                holder.send_signal(signal.SIGCONT)
                assert holder.communicate("\n")[0] == "False\n"
            with group_lock(cluster.settings, "job"):  # Leaving frees it at once.
                pass
        finally:
            holder.kill()
