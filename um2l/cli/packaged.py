"""`um2l run` and `um2l examples`: the workflow and the tables that come with the package."""

import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from um2l.files.atomic import atomic_path


def workflow_root() -> Path:
    """The folder of the Snakefile: inside an installed package, or the root of a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parent


def run(arguments: Namespace) -> int:
    """Run Snakemake here. The user's own arguments come last, so they override ours."""
    snakefile = workflow_root() / "Snakefile"
    command = [sys.executable, "-m", "snakemake", "--cores", "all", "--snakefile", str(snakefile)]
    command += ["--scheduler", "greedy"]  # the default needs a solver, and runs it before each job
    with subprocess.Popen([*command, *arguments.snakemake]) as snakemake:
        while True:
            try:
                return snakemake.wait()
            except KeyboardInterrupt:  # Snakemake got it too, and needs time to clear up
                continue


def examples(arguments: Namespace) -> None:
    """Copy the example tables, unless that would replace a different file."""
    folder = Path(arguments.folder)
    tables = sorted((workflow_root() / "data" / "examples").glob("*.csv"))
    if not tables:
        raise FileNotFoundError("This installation holds no example tables.")
    contents = {folder / table.name: table.read_bytes() for table in tables}
    for target, content in contents.items():
        if target.exists() and target.read_bytes() != content:
            raise FileExistsError(f"{target} exists already: name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for target, content in contents.items():
        with atomic_path(target) as scratch:
            scratch.write_bytes(content)
        print(target)
