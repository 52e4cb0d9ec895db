"""Running a command and taking its times, beside a server on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp
from typing import Any

HERE = Path(__file__).resolve().parent
ARCHLAB = [sys.executable, "-m", "archlab"]
# No real key may reach a benchmark.
ENVIRONMENT = {**os.environ, "OPENAI_API_KEY": "benchmark"}


@dataclass(frozen=True)
class Taken:
    wall_s: float
    cpu_s: float
    peak_mb: float
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def take(*command: object) -> Taken:
    began = time.perf_counter()
    with TemporaryFile("w+") as errors:
        process = subprocess.Popen(
            [*map(str, command)], stdout=subprocess.PIPE, stderr=errors, env=ENVIRONMENT
        )
        output = process.stdout.read().decode() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{command} exited with {process.returncode}:\n{errors.read()}")
    peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Taken(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak_mb, output)


def compare(*options: object) -> Taken:
    """The real command, with recording, scoring and the report."""
    return take(
        *ARCHLAB, "compare", *options, "--budget", 100_000, "--out", mkdtemp(dir="."), "--json"
    )


@contextmanager
def serving(script: str, *arguments: object) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, str(HERE / script), str(port), *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not _listening(port):
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
