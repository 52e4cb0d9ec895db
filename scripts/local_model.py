"""Serve a small tool-calling model through Ollama, until Ctrl-C or while a command runs."""

import argparse
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import snapshot_download

HOST = "127.0.0.1"
MODEL = "smollm2-tools"
WEIGHTS = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "archlab"
LOG = CACHE / "ollama.log"
# The environment overrides these.
SETTINGS = {
    "OLLAMA_MODELS": str(CACHE / "ollama"),
    "OLLAMA_NO_CLOUD": "1",
    "OLLAMA_KEEP_ALIVE": "-1",  # Unloading the model would drop the cached prompts.
    # Every call takes over the oldest slot, so more slots keep more prompts cached. 0.4 GB each.
    "OLLAMA_NUM_PARALLEL": "12",
    "OLLAMA_KV_CACHE_TYPE": "q8_0",
    "OLLAMA_FLASH_ATTENTION": "1",  # Without it, each cached prompt slows every call.
    "OLLAMA_CONTEXT_LENGTH": "4096",
    "OLLAMA_MULTIUSER_CACHE": "1",
    "OLLAMA_NEW_ENGINE": "1",  # The old engine crashes with the multi-user cache.
}


def free_port(port: int) -> int:
    """Return the port if it is free; 0 picks any free one."""
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError):
        sys.exit(f"Port {port} is taken or not allowed: free it, or choose another with --port.")


def listening(port: int) -> bool:
    """Say whether the port accepts connections."""
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def serving(port: int, env: dict[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """Run `ollama serve`, and stop it and its runners on the way out."""
    with LOG.open("ab") as log:
        server = subprocess.Popen(
            ["ollama", "serve"], env=env, stdout=log, stderr=log, process_group=0
        )
    try:
        deadline = time.monotonic() + 60
        while not listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"Ollama did not start: see {LOG}")
            time.sleep(0.1)
        yield server
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def create_model(env: dict[str, str]) -> None:
    """Download the weights and create the model, unless it is up to date."""
    recipe, built = Path(__file__).with_name("Modelfile").read_text(), CACHE / "Modelfile.built"
    exists = subprocess.run(["ollama", "show", MODEL], env=env, capture_output=True).returncode == 0
    if exists and built.exists() and built.read_text() == recipe:
        return
    patterns = ["*.json", "*.safetensors", "*.txt"]
    snapshot_download(WEIGHTS, local_dir=CACHE / "weights", allow_patterns=patterns)
    (CACHE / "Modelfile").write_text(recipe)  # Its FROM is relative to the file.
    if subprocess.call(["ollama", "create", MODEL, "--quantize", "q8_0"], env=env, cwd=CACHE):
        sys.exit(f"Ollama could not create {MODEL}: see {LOG}")
    (CACHE / "Modelfile").replace(built)


def main() -> int:
    """Serve the model, and return the command's exit code if there is a command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, help="default: 11434, or a free one with a command")
    parser.add_argument("command", nargs="*", help="after --: run it with ARCHLAB_LIVE_URL set")
    args = parser.parse_args()
    if not shutil.which("ollama"):
        sys.exit("ollama is not on PATH: install it from https://ollama.com/download")
    if args.command and not shutil.which(args.command[0]):
        sys.exit(f"Command not found: {args.command[0]}")
    port = free_port(args.port or (0 if args.command else 11434))
    url = f"http://{HOST}:{port}/v1"
    env = {**SETTINGS, **os.environ, "OLLAMA_HOST": f"{HOST}:{port}"}
    CACHE.mkdir(parents=True, exist_ok=True)
    with serving(port, env) as server:
        create_model(env)
        # Loading takes seconds, which would be timed as the first call's latency.
        subprocess.run(["ollama", "run", MODEL, ""], env=env, capture_output=True, input=b"")
        if args.command:
            code = subprocess.call(args.command, env={**os.environ, "ARCHLAB_LIVE_URL": url})
            return code if code >= 0 else 128 - code
        usage = f'make compare MODEL=ollama:{MODEL} BASE_URL={url} ARGS="--temperature 0"'
        print(f"Serving until Ctrl-C. In another terminal, run:\n  {usage}", flush=True)
        server.wait()
        sys.exit(f"Ollama stopped: see {LOG}")


if __name__ == "__main__":
    # By default these signals would skip the clean-up, and leave the server running.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    sys.exit(main())
