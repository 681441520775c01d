import os
import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder


def test_the_wheel_runs_the_workflow_with_its_own_code(checkout, tmp_path):
    (wheel,) = WheelBuilder(str(checkout)).build(directory=str(tmp_path), versions=["standard"])
    site = tmp_path / "site packages"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    packaged = site / "um2l/_workflow"
    assert (packaged / "data/published/ablation.csv").exists()
    assets = {path.name for path in (checkout / "um2l/report").iterdir() if path.is_file()}
    assert "page.js" in assets
    assert assets == {path.name for path in (site / "um2l/report").iterdir()}

    run = [sys.executable, "-m", "um2l", "run"]
    here = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}, "timeout": 300}
    plan = subprocess.run([*run, "--dry-run"], capture_output=True, text=True, **here)
    assert plan.returncode == 0, plan.stdout + plan.stderr
    assert str(packaged / "data/examples/customers.csv") in plan.stdout
    cases = "results/views/cases/colour_shape/seeds_100-100.h5"
    subprocess.run([*run, cases], check=True, **here)
    assert (tmp_path / cases).exists()

    # As in a conda environment: this um2l is not on the path, and its neighbours must not be.
    (site / "numpy.py").write_text("raise ImportError")
    (site / "um2l/probe.py").write_text("import numpy\ndef run(): pass")
    step = ["--step", '{"module": "um2l.probe", "settings": {}}', "--log", tmp_path / "job.log"]
    subprocess.run([sys.executable, packaged / "workflow/scripts/step.py", *step], check=True)
