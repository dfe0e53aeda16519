"""`--scheduler`, on a Dask cluster of two worker processes on localhost."""

import os
import pickle
import socket
import sys

import distributed
import pytest

from opcheck.backends.choice import BackendChoice
from opcheck.core.errors import UsageError
from opcheck.engine.cluster import ClusterPool
from opcheck.engine.unit import Settings, Unit
from opcheck.spec.catalogue import Catalogue, Suite
from opcheck.spec.relocation import relocated

KERNELS = """
    import os, signal

    def fmin(x, y):
        if x.dtype == np.int8 and x.size == 0:
            os.abort()
        return np.fmin(x, y)

    def minimum(x, y):
        if os.path.exists("workers") and x.dtype == np.int8:
            workers = set(map(int, open("workers").read().split()))
            os.remove("workers")
            pid = os.getpid()
            while pid not in workers:
                pid = int(open(f"/proc/{pid}/stat").read().rpartition(")")[2].split()[1])
            os.kill(pid, signal.SIGKILL)
        return np.fmin(x, y)
"""


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 2, "dashboard_address": None, "silence_logs": 50}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.mark.skipif(sys.platform != "linux", reason="the kernel finds its Dask worker in /proc")
def test_a_cluster_gives_the_local_results_through_a_crash_and_a_lost_worker(client, cli, write):
    def results(run):
        assert run.code == 1, run.err
        return [result | {"seconds": 0} for result in run.results]

    flags = ("run", "--all", "--dtype", "int8,float32", "--backend", write("k.py", KERNELS).name, "--json", "-")
    local = cli(*flags)
    assert {finding["kind"] for finding in local.findings} == {"crash", "special"}
    before = set(client.run(os.getpid).values())
    write("workers", " ".join(map(str, before)))
    assert results(cli(*flags, "--scheduler", client.scheduler.address)) == results(local)
    assert len(before - set(client.run(os.getpid).values())) == 1


@pytest.mark.parametrize(
    ("spoil", "words"), [(os.remove, "cannot see the kernel file"), (lambda path: path.write_text(""), "other content")]
)
def test_workers_must_have_the_clients_kernel_file(client, write, spoil, words):
    path = write("k.py", "fmin = np.fmin")
    with ClusterPool(client.scheduler.address, BackendChoice(str(path)), Settings()) as pool:
        spoil(path)
        with pytest.raises(UsageError, match=f"{words}.*k.py"):
            pool.loaded()


def test_a_cluster_says_which_units_the_backend_offers(client, write):
    units = [Unit(Catalogue().get("fmin"), check, "float32") for check in ("forward", "grad")]
    with ClusterPool(client.scheduler.address, BackendChoice(str(write("k.py", "fmin = np.fmin"))), Settings()) as pool:
        assert pool.offered(units) == [True, False]


def test_a_scheduler_that_does_not_answer():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(UsageError, match="no Dask scheduler answers"):
            ClusterPool(f"tcp://127.0.0.1:{unused.getsockname()[1]}", BackendChoice("numpy"), Settings(timeout=0.5))


def test_missing_dask(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UsageError, match=r"opcheck\[dask\]"):
        ClusterPool("unused", BackendChoice("numpy"), Settings())


def test_every_python_file_of_a_spec_follows_the_installation():
    folder = str(Suite.bundled().reference_folders[0].resolve())
    for spec in Catalogue().specs.values():
        assert folder.encode() in pickle.dumps(spec)
        assert folder.encode() not in pickle.dumps(relocated(spec, lambda path: path.replace(folder, "elsewhere")))
        assert relocated(spec, str) == spec


def test_a_cluster_judges_candidates(client, cli, write):
    write("ref.py", "def f(x): return x.sum(1)\ninputs = [np.random.randn(4, 9).astype('f')]")
    write("wrong.py", "def f(x): return x[:, :9].sum(1)")
    names = ("ref.py", "wrong.py", "missing.py", "ref.py")
    run = cli("candidates", "--scheduler", client.scheduler.address, "--reference", "ref.py", *names)
    assert [line["status"] for line in run.lines] == ["pass", "fail", "broken", "pass"], run.err
