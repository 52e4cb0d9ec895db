import archlab


def test_my_agent_is_under_the_line(tmp_path):
    run = archlab.compare("my_agent.py:build", evalset="support", out=tmp_path / "run")
    assert archlab.gate(run)
