"""The default number of jobs, and the threads of each."""

import os

import pytest

from opcheck.core.cores import THREAD_VARIABLES, available_cores

V1 = "37 36 0:33 {} /sys/fs/cgroup/cpu,cpuacct rw shared:9 - cgroup cgroup rw,cpu,cpuacct"
V2 = "46 36 0:42 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw"
LINUX = pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs Linux")


def v1(folder, quota):
    return {f"cpu,cpuacct/{folder}/cpu.cfs_{name}_us": text for name, text in (("quota", quota), ("period", "1000"))}


@LINUX
@pytest.mark.parametrize(
    ("membership", "mount", "files", "most"),
    [
        ("0::/", V2, {"cpu.max": "100000 100000"}, 1),
        ("0::/", V2, {"cpu.max": "20000 100000"}, 1),
        ("0::/", V2, {"cpu.max": "150000 100000"}, 2),
        ("0::/", V2, {"cpu.max": "max 100000"}, None),
        ("0::/", V2, {"cpu.max": "100000000 1000"}, None),
        ("0::/", V2, {"cpu.max": ""}, None),
        ("0::/a/b", V2, {"a/cpu.max": "1000 1000", "a/b/cpu.max": "max 1000"}, 1),
        ("0::/a/b", V2, {"a/c/cpu.max": "1000 1000"}, None),
        ("2:cpuset:/\n1:cpu,cpuacct:/a", V1.format("/"), v1("a", "1000"), 1),
        ("1:cpu,cpuacct:/a", V1.format("/"), v1("a", "-1"), None),
        ("1:cpu,cpuacct:/docker/a", V1.format("/docker/a"), v1("", "500"), 1),
        ("", "", {}, None),
    ],
)
def test_a_cpu_quota_limits_the_cores(write, tmp_path, membership, mount, files, most):
    write("proc/self/cgroup", membership)
    write("proc/self/mountinfo", mount)
    for name, text in files.items():
        write(f"sys/fs/cgroup/{name}", text)
    cores = len(os.sched_getaffinity(0))
    assert available_cores(tmp_path) == min(cores, most or cores)


def test_a_system_without_control_groups_has_cores(tmp_path):
    assert available_cores(tmp_path) >= 1


# Each kernel is right only with the wanted number of threads.
COUNTING = {
    "torch": """
        import os, torch
        FRAMEWORK = "torch"
        def abs(x):
            assert torch.get_num_threads() == int(os.environ["WANTED"])
            return x.abs()
    """,
    "jax": """
        import os, pathlib, jax.numpy as jnp
        FRAMEWORK = "jax"
        def abs(x):
            out = jnp.abs(x).block_until_ready()
            names = [path.read_text() for path in pathlib.Path("/proc/self/task").glob("*/comm")]
            assert sum("XLAEigen" in name for name in names) == int(os.environ["WANTED"])
            return out
    """,
}


@LINUX
@pytest.mark.parametrize("framework", COUNTING)
@pytest.mark.parametrize("asked", ["", "2"])
@pytest.mark.usefixtures("every_core")
def test_a_job_has_one_thread_unless_the_user_asks_for_more(cli, write, framework, asked):
    if available_cores() < 2:
        pytest.skip("needs two cores")
    write("kernel.py", COUNTING[framework])
    environment = dict.fromkeys(THREAD_VARIABLES, "") | {"OMP_NUM_THREADS": asked, "WANTED": asked or "1"}
    run = cli("run", "abs", "--backend", "kernel.py", "--dtype", "float32", "--cases", 1, "--jobs", 1, **environment)
    assert run.code == 0, run.out + run.err
