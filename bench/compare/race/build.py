"""Builds the contenders with Bazel."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

# Not resolved: ./run may have reached this file through a directory of links, for Bazel's sake.
ROOT = Path(__file__).absolute().parents[3]


def build(targets: set[str]) -> dict[str, Path]:
    """Returns the file that each target made."""
    bazel = shlex.split(os.environ.get("BAZEL") or "bazel")
    labels = [f"//{target}" for target in sorted(targets)]
    if subprocess.run([*bazel, "build", *labels], cwd=ROOT, stdout=sys.stderr).returncode != 0:
        sys.exit("The build failed. `./run` installs the packages that it needs.")
    info = subprocess.run(
        [*bazel, "info", "bazel-bin"], cwd=ROOT, capture_output=True, text=True, check=True
    )
    return {target: Path(info.stdout.strip(), target.replace(":", "/")) for target in targets}
