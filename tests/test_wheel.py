"""The built wheel works on its own, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

ROOT = Path(__file__).parents[1]


def test_the_wheel_ships_everything(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    for name in ("src", "architectures", "evalsets", "metrics"):
        shutil.copytree(
            ROOT / name, source / name, ignore=shutil.ignore_patterns("*.egg-info", "__pycache__")
        )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    uv = [find_uv_bin(), "--quiet"]
    subprocess.run([*uv, "build", "--wheel", "--python", sys.executable, source], check=True)
    (wheel,) = (source / "dist").glob("*.whl")
    subprocess.run(
        [
            *uv,
            "pip",
            "install",
            "--python",
            sys.executable,
            "--no-deps",
            "--target",
            installed,
            wheel,
        ],
        check=True,
    )
    script = """
import json, pathlib, archlab, archlab.architectures, archlab.evalsets, archlab.metrics
archlab.evalsets.write_starter(pathlib.Path("mine"))
sets = "support", "patterns", "casework", "mine"
runs = [archlab.compare("single,sdk-handoffs", name, limit=1) for name in sets]
parts = archlab, archlab.architectures, archlab.evalsets, archlab.metrics
files = [part.__file__ for part in parts]
print(json.dumps([files, [arm.pass_rate for run in runs for arm in run.arms.values()]]))
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": str(installed)}
    )
    files, served = json.loads(printed)
    assert all(Path(file).is_relative_to(installed) for file in files)
    assert served == [1] * 8
    assert {path.name for path in installed.iterdir()} <= {
        "archlab",
        "archlab-0.1.0.dist-info",
        "bin",
        ".lock",
    }
