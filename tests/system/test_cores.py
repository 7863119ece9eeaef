"""The default number of workers."""

import os
import sys

import pytest
from support import write_tree

from vfox_sdk.system.parallel import cores

V1, V2 = "4:memory:/a\n3:cpu,cpuacct:/a/b\n0::/\n", "0::/a/b\n"
CONTROL_GROUPS = {
    "v2 in a container": ("0::/\n", {"cpu.max": "150000 100000\n"}, [1.5]),
    "v2 with no limit": (V2, {"a/b/cpu.max": "max 100000\n"}, []),
    "v2 with a limit further up": (V2, {"a/cpu.max": "50000 100000\n", "a/b/cpu.max": "400000 100000\n"}, [0.5, 4]),
    "v2 with a limit on another group": (V2, {"c/cpu.max": "100000 100000\n"}, []),
    "v1 on a host": (V1, {"cpu/a/b/cpu.cfs_quota_us": "200000\n", "cpu/a/b/cpu.cfs_period_us": "100000\n"}, [2]),
    "v1 in a container": (V1, {"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}, [1]),
    "v1 with no limit": (V1, {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, []),
    "nothing mounted": (V2, {}, []),
}


@pytest.mark.parametrize("name", CONTROL_GROUPS)
def test_the_quotas_of_a_process(tmp_path, name):
    memberships, files, quotas = CONTROL_GROUPS[name]
    write_tree(tmp_path, {"memberships": memberships, **files})
    assert list(cores.cpu_quotas(str(tmp_path / "memberships"), str(tmp_path))) == quotas


@pytest.mark.skipif(sys.platform != "linux", reason="is about Linux")
@pytest.mark.parametrize(
    ("quotas", "expected"),
    [([], 8), ([16], 8), ([4, 1.5], 2), ([0.1], 1)],
    ids=["affinity alone", "affinity under the quota", "the least quota, rounded up", "a part of a core"],
)
def test_usable_cores(monkeypatch, quotas, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)))
    monkeypatch.setattr(cores, "cpu_quotas", lambda: quotas)
    assert cores.usable_cores() == expected
