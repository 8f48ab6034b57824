import os
import subprocess
import sys
from pathlib import Path

import yaml


def start_worker(folder, token):
    """Run the worker's command of docker-compose.yml, with a `weekcast` that prints the token it was given."""
    compose = yaml.safe_load((Path(__file__).parents[1] / "docker-compose.yml").read_text())
    [script] = compose["services"]["worker"]["command"]
    (program := folder / "weekcast").write_text('#!/bin/sh\necho "$WEEKCAST_WEB_TOKEN"\n')
    program.chmod(0o755)
    path = os.pathsep.join([str(folder), str(Path(sys.executable).parent), os.defpath])
    environment = {"PATH": path, "WEEKCAST_WEB_TOKEN": token}
    return subprocess.check_output(["sh", "-c", script.replace("$$", "$")], env=environment, text=True).splitlines()


def test_a_made_up_token_is_shown_and_the_users_own_is_not(tmp_path):
    notice, token = start_worker(tmp_path, "")
    assert len(token) == 32 and notice.endswith(f"password {token}")
    assert start_worker(tmp_path, "mine") == ["mine"]
