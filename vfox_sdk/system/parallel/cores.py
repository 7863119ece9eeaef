"""How many cores this process may keep busy."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress


def usable_cores() -> int:
    """The cores that the system lets this process run on, or fewer if its container has a quota."""
    if sys.platform == "linux":
        return min([len(os.sched_getaffinity(0)), *map(math.ceil, cpu_quotas())])
    return os.cpu_count() or 1


def cpu_quotas(memberships: str = "/proc/self/cgroup", mount: str = "/sys/fs/cgroup") -> Iterator[float]:
    """The limit, in cores, of each control group that has one and holds this process."""
    for folder in _control_groups(memberships, mount):
        # The files of cgroup v2 and of v1. With no limit, the quota is "max" or -1.
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            words = [word for name in names for word in _read(f"{folder}/{name}").split()]
            if len(words) == 2 and words[0].isdigit():
                yield int(words[0]) / int(words[1])


def _control_groups(memberships: str, mount: str) -> Iterator[str]:
    """The folder of this process's group, and of each above it. A container may show its own group as the top one."""
    for line in _read(memberships).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            names = group.rstrip("/").split("/")
            top = f"{mount}/cpu" if controllers else mount
            yield from (top + "/".join(names[: depth + 1]) for depth in range(len(names)))


def _read(path: str) -> str:
    with suppress(OSError), open(path, "rb") as file:
        return os.fsdecode(file.read())
    return ""
