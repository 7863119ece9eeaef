"""Job objects, which are how Windows ends a process together with all that it started."""

import ctypes
import subprocess
import sys
from ctypes import wintypes
from typing import Any

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_KILL_ON_JOB_CLOSE = 0x2000
_EXTENDED_LIMIT_INFORMATION = 9
_PROCESS_TERMINATE = 0x1
_PROCESS_SET_QUOTA = 0x100
_PROCESS_SUSPEND_RESUME = 0x800

# A child starts suspended, so that it starts nothing before it is in the job. Ctrl-C does not reach a new group.
START_OPTIONS: dict[str, Any] = {"creationflags": _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP}

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = wintypes.HANDLE
_kernel.OpenProcess.restype = wintypes.HANDLE


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("PerProcessUserTimeLimit", wintypes.LARGE_INTEGER),
        ("PerJobUserTimeLimit", wintypes.LARGE_INTEGER),
        ("LimitFlags", wintypes.DWORD),
        ("MinimumWorkingSetSize", ctypes.c_size_t),
        ("MaximumWorkingSetSize", ctypes.c_size_t),
        ("ActiveProcessLimit", wintypes.DWORD),
        ("Affinity", ctypes.c_size_t),
        ("PriorityClass", wintypes.DWORD),
        ("SchedulingClass", wintypes.DWORD),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (
        ("BasicLimitInformation", _BasicLimits),
        ("IoInfo", ctypes.c_ulonglong * 6),
        ("ProcessMemoryLimit", ctypes.c_size_t),
        ("JobMemoryLimit", ctypes.c_size_t),
        ("PeakProcessMemoryUsed", ctypes.c_size_t),
        ("PeakJobMemoryUsed", ctypes.c_size_t),
    )


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class Job:
    """Processes that the system kills when our handle closes, as it does when we die."""

    def __init__(self) -> None:
        self._handle = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
        self._set_flags(_KILL_ON_JOB_CLOSE)

    def _set_flags(self, flags: int) -> None:
        limits = _ExtendedLimits(_BasicLimits(LimitFlags=flags))
        size = ctypes.sizeof(limits)
        _checked(_kernel.SetInformationJobObject(self._handle, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), size))

    def adopt(self, pid: int) -> None:
        """Take in a process that was started with `START_OPTIONS`, and let it run."""
        access = _PROCESS_TERMINATE | _PROCESS_SET_QUOTA | _PROCESS_SUSPEND_RESUME
        process = wintypes.HANDLE(_checked(_kernel.OpenProcess(access, False, pid)))
        try:
            _checked(_kernel.AssignProcessToJobObject(self._handle, process))
            # `Popen` keeps no handle of the first thread, which `ResumeThread` would need.
            ctypes.windll.ntdll.NtResumeProcess(process)
        finally:
            _kernel.CloseHandle(process)

    def kill(self) -> None:
        """End every process of the job."""
        _kernel.TerminateJobObject(self._handle, 1)

    def release(self) -> None:
        """Close the job, and let its processes live on."""
        self._set_flags(0)
        _kernel.CloseHandle(self._handle)
