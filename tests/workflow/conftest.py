import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from snakemake.utils import update_config

CHECKOUT = Path(__file__).parents[2]


class Project:
    """A working directory with the miniature configuration, and one data set in a mirror."""

    def __init__(self, folder):
        self.folder = folder
        self.results = folder / "my results"
        self.mirrored = folder / "my mirror/toy/toy.csv"
        self.mirrored.parent.mkdir(parents=True)
        y = np.arange(60) % 3
        X = np.random.default_rng(100).normal(y[:, None], size=(60, 3))
        np.savetxt(self.mirrored, np.column_stack([X, y]), delimiter=",")
        file = {
            "path": "toy/toy.csv",
            "sha256": hashlib.sha256(self.mirrored.read_bytes()).hexdigest(),
            "wheel": "mil",
            "member": "toy.csv",
        }
        self.toy = {
            "title": "Toy",
            "credit": "",
            "terms": "",
            "reader": "labelled",
            "files": [file],
        }

    def command(self, *arguments, source=CHECKOUT, **changes):
        config = yaml.safe_load((CHECKOUT / "tests/workflow/miniature.yaml").read_text())
        config |= {"results": "my results", "data_mirror": "my mirror"}
        config["catalogue"]["toy"] = self.toy
        config["ablation"]["datasets"].append("toy")
        config = yaml.safe_load(yaml.safe_dump(config))  # changes must not reach self.toy
        update_config(config, changes)
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config))
        options = ["--snakefile", source / "Snakefile", "--configfile", "config.yaml"]
        options += ["--cores", "1", "--scheduler", "greedy"]
        return [sys.executable, "-m", "snakemake", *options, *arguments]

    def run(self, *arguments, succeeds=True, **changes):
        done = subprocess.run(
            self.command(*arguments, **changes),
            cwd=self.folder,
            env=os.environ | {"PIP_NO_INDEX": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    def pending(self, *targets, **changes):
        """The jobs that would run, by the names of their logs."""
        plan = self.run(*targets, "--dry-run", **changes)
        return set(re.findall(r"log: my results/logs/(.*)\.log", plan))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "a project")


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """A project in which everything has run. Tests only read it."""
    project = Project(tmp_path_factory.mktemp("finished") / "a project")
    project.output = project.run("--verbose")
    return project


@pytest.fixture
def checkout():
    return CHECKOUT
