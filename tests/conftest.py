import json
import sys
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

import archlab
from archlab.cli import main
from kit import MODELS, Server, serving, write_evalset


@pytest.fixture(autouse=True)
def clean_surroundings(tmp_path, monkeypatch):
    """No test sees a developer's key, config or runs, and none can reach a real provider."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-0123456789")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    for name in ("ARCHLAB_API_KEY", "GITHUB_STEP_SUMMARY", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def shop(tmp_path):
    return write_evalset(tmp_path / "shop")


@pytest.fixture(params=MODELS, ids=["chat", "responses"])
def model(request):
    return request.param


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *args, **settings: stack.enter_context(serving(Server(*args, **settings)))


@pytest.fixture
def live(serve, model):
    """Run arms against a fresh server, on each protocol in turn."""

    def run(evalset, arch="all", config=None, concurrency=None, **behaviour):
        server = serve(evalset, **behaviour)
        settings = {"base_url": server.url, "config": config, "concurrency": concurrency}
        return archlab.compare(arch, evalset, model, **settings), server

    return run


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["archlab", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        return Outcome(exit_.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def support_run(tmp_path_factory):
    return archlab.compare(out=tmp_path_factory.mktemp("support") / "run", config={})
