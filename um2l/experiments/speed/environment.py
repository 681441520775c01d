"""Install peers apart from um2l, since some need older libraries."""

import subprocess
import sys
from pathlib import Path


def run(requirements: Path, environment: Path, python: str | None) -> None:
    subprocess.run([python or sys.executable, "-m", "venv", environment], check=True)
    install = ["-m", "pip", "install", "--no-deps", "--requirement", str(requirements)]
    subprocess.run([environment / "bin/python", *install], check=True)
