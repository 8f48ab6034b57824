from tests.servers.receivers import closed_port
from tests.team import SETTINGS, figures, init_flags, wikimedia


def findings(result, level):
    """Each finding of that level, with its advice."""
    lines = result.stdout.replace("\n" + " " * 18, " -> ").splitlines()
    return [" ".join(line.split()[1:]) for line in lines if line.startswith(level)]


def test_a_sound_deployment_has_no_problem(team):
    team.config.write_text('state = "state"\n[feeds]\ncontact = "team@example.org"\nwikimedia_per_minute = 1e6\n')
    with init_flags(wikimedia()) as flags:
        team.run("init", team.save(figures()), *flags, "--top", 2)
        result = team.run("doctor")
    assert [one.split()[0] for one in findings(result, "ok")] == [
        "settings",
        "feeds",
        "folder",
        "history",
        "sources",
        "state",
    ]
    assert [one.split()[0] for one in findings(result, "warning")] == ["delivery"]


def test_each_fault_is_found_beside_the_others_and_comes_with_advice(team):
    team.config.write_text(SETTINGS)
    team.take(dict(list(figures().items())[-20:]))
    with closed_port() as port:
        team.config.write_text(
            f'calendar = "mmwr"\n{SETTINGS}[[targets]]\nname = "flue"\n[[delivery.webhook]]\nurl_env = "NOT_SET"\n'
            f'[[feeds.rss]]\nurl = "http://127.0.0.1:{port}/"\n[web]\nhost = "example.org"\n'
        )
        result = team.run("doctor", exit_code=1)
    problems, warnings = findings(result, "problem"), findings(result, "warning")
    for found, cause in zip(problems, ("needs a token", "NOT_SET", "Cannot connect", 'calendar = "iso"'), strict=True):
        assert cause in found
    for found, cause in zip(warnings, ("closest is flu", "only 20 usable weeks", "no signal feeds it"), strict=True):
        assert cause in found
    assert all(" -> " in found for found in problems + warnings)


def test_a_broker_that_does_not_answer(team):
    with closed_port() as port:
        team.config.write_text(f'[kafka]\nbrokers = "127.0.0.1:{port}"\nconnect_seconds = 0.2\n')
        [problem] = findings(team.run("doctor", exit_code=1), "problem")
    assert f"127.0.0.1:{port}" in problem and "--state" in problem
