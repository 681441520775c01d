import pytest

from um2l import checks


@pytest.mark.parametrize(
    ("groups", "files", "limits"),
    [
        ("0::/job/step", {"job/step/memory.max": "max\n", "job/memory.max": "4000\n"}, [4000]),
        ("0::/", {"memory.max": "3000\n"}, [3000]),
        ("5:cpu:/a\n4:memory:/docker/abc", {"memory/memory.limit_in_bytes": "2000\n"}, [2000]),
        (None, {}, []),
    ],
)
def test_the_limits_of_control_groups_are_read(tmp_path, groups, files, limits):
    texts = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (texts | {"proc/self/cgroup": groups} if groups else {}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert checks._cgroup_limits(tmp_path) == limits


@pytest.mark.parametrize(
    ("variables", "cgroup"),
    [
        ({"MEM_PER_NODE": "200"}, []),
        ({"MEM_PER_CPU": "100", "CPUS_ON_NODE": "2"}, []),
        ({"MEM_PER_NODE": "0"}, [200 * 2**20]),
    ],
)
def test_a_job_may_use_half_of_its_own_memory(monkeypatch, variables, cgroup):
    monkeypatch.setattr(checks, "_cgroup_limits", lambda root: cgroup)
    for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE"):
        monkeypatch.setenv(f"SLURM_{name}", variables.get(name, ""))
    checks.check_memory(100 * 2**20, "A fit", "")
    with pytest.raises(ValueError, match=r"half of the 0\.2 GB"):
        checks.check_memory(101 * 2**20, "A fit", "")
