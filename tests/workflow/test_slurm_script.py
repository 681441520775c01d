import os
import subprocess


def test_it_refuses_to_start_beside_a_configured_cluster(checkout, tmp_path):
    variables = os.environ | {"SLURM_CONF": str(tmp_path / "slurm.conf"), "TMPDIR": str(tmp_path)}
    script = ["bash", checkout / ".ci/slurm"]
    done = subprocess.run(script, env=variables, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert "has a SLURM configuration" in done.stderr
    assert not list(tmp_path.iterdir())
