import numpy as np
import pytest

from opcheck.core.arrays import CHUNK
from opcheck.core.memory import available_memory, shortage, with_peak
from opcheck.core.periods import fill_periodically, folded, is_periodic


@pytest.mark.parametrize("period", [1, 5, 251, CHUNK + 3])
@pytest.mark.parametrize("dtype", ["float32", "int8", "complex64"])
def test_folding_keeps_each_element_at_its_least_and_greatest(period, dtype):
    rng = np.random.default_rng(period)
    flat = np.empty(3 * CHUNK + 17, dtype)
    fill_periodically(flat, first := rng.integers(-9, 9, period).astype(dtype))
    assert is_periodic(flat, first)
    assert folded(flat, period)[1] == []
    for place in [*rng.integers(period, flat.size, 40), flat.size - 1]:
        flat[place] += rng.choice([-1, 1]) * rng.integers(1, 99) * (rng.choice([1, 1j]) if dtype == "complex64" else 1)
    assert not is_periodic(flat, first)
    head, versions = folded(flat, period)
    for values, repetitions in versions:
        assert (flat[repetitions * period + np.arange(period)] == values).all()
    kept, whole = (
        np.stack([head, *(one.values for one in versions)]),
        np.resize(flat, (-(-flat.size // period), period)),
    )
    whole.reshape(-1)[flat.size :] = first[flat.size % period or period :]
    for part in (np.real, np.imag):
        assert (part(kept).min(0) == part(whole).min(0)).all()
        assert (part(kept).max(0) == part(whole).max(0)).all()


@pytest.mark.parametrize("odd", [np.nan, -np.nan, -0.0, np.inf])
def test_folding_loses_no_special_value(odd):
    flat = np.zeros(1000, np.float32)
    flat[[100, 703]] = 1, odd
    assert (140, np.float32(odd).tobytes()) in [
        (one.repetitions[3], one.values[3].tobytes()) for one in folded(flat, 5)[1]
    ]


@pytest.mark.parametrize(
    ("files", "free"),
    [
        ({}, 8000 * 1024),
        ({"proc/self/cgroup": "0::/a/b", "sys/fs/cgroup/a/b/memory.max": "max"}, 8000 * 1024),
        (
            {
                "proc/self/cgroup": "0::/a/b",
                "sys/fs/cgroup/a/memory.max": "5000",
                "sys/fs/cgroup/a/memory.current": "3000",
                "sys/fs/cgroup/a/memory.stat": "anon 2000\ninactive_file 1000",
            },
            3000,
        ),
        ({"proc/self/cgroup": "4:memory:/job", "sys/fs/cgroup/memory/memory.limit_in_bytes": "7000"}, 7000),
    ],
)
def test_a_container_limits_the_memory_that_is_free(tmp_path, write, files, free):
    for name, text in (files | {"proc/meminfo": "MemTotal: 9000 kB\nMemAvailable:   8000 kB"}).items():
        write(name, text)
    assert available_memory(tmp_path) == int(0.9 * free)


def test_the_peak_counts_what_was_freed_again():
    total, peak = with_peak(lambda: np.ones(2**26, np.int8).sum())
    assert total == 2**26
    assert 2**25 < peak < 2**28
    assert shortage(2**10) is None
    assert "the case needs 1048576 GiB" in shortage(2**50)
