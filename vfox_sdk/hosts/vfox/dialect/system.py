"""The Python side of the `os` library."""

import re
import time
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ....lua.vm import PartServices, Raise
from ....model.errors import os_cause
from ....system.programs.environment import variable_name

if TYPE_CHECKING:
    from random import Random

_STARTED = time.monotonic()
# Spelt out, since `strftime` would follow the locale.
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)


def refusal(function: str) -> Raise:
    """The error of a function that runs commands, where they are refused."""
    return Raise(
        f"{function} is disabled; replace it with a stub in a Lua test, or pass commands= from Python", "module"
    )


def _date_fields(moment: datetime) -> dict[str, str]:
    """gopher-lua's own table, slips included: `%a` is always "mon", and `%x` is a time."""
    month = _MONTHS[moment.month - 1]
    half_of_day = "PM" if moment.hour >= 12 else "AM"
    return {
        **{letter: moment.strftime("%" + letter) for letter in "dHImMSwyzZ"},
        "%": "%",
        "a": "mon",
        "A": _DAYS[moment.weekday()],
        "b": month[:3],
        "B": month,
        "c": moment.strftime(f"%d {month[:3]} %y %H:%M %Z"),
        "F": moment.date().isoformat(),
        "p": half_of_day,
        "P": half_of_day.lower(),
        "x": moment.strftime("%H/%M/%S"),
        "X": moment.strftime("%H:%M:%S"),
        "Y": f"{moment.year:04d}",
    }


class Services(PartServices):
    """What `system.lua` asks of Python."""

    def clock(self) -> float:
        """Seconds since the start: on vfox this is wall time, and not CPU time."""
        return time.monotonic() - _STARTED

    def execute(self, line: str) -> int:
        """Gives 0 or 1, whatever the exit status."""
        result = self.system.run(line, "execute")
        if result is None:
            raise refusal("os.execute")
        self.system.output(result.stdout)
        return 0 if result.status == 0 else 1

    def getenv(self, name: str) -> str | None:
        """An empty variable counts as unset."""
        return self.system.getenv(name) or None

    def setenv(self, name: str, value: str) -> bool | tuple[None, str]:
        """Changes the plugin's environment, and never our own."""
        if not name or "=" in name or "\0" in name + value:
            return None, "setenv: invalid argument"
        self.system.env[variable_name(name)] = value
        return True

    def remove(self, path: str) -> bool | tuple[None, str]:
        """Removes a file, a link or an empty folder."""
        try:
            self.system.files.remove(path)
        except (OSError, ValueError) as error:
            return None, f"remove {path}: {os_cause(error)}"
        return True

    def rename(self, source: str, target: str) -> bool | tuple[None, str]:
        """Replaces a file, but never a folder."""
        try:
            self.system.files.rename(source, target)
        except (OSError, ValueError) as error:
            return None, f"rename {source} {target}: {os_cause(error)}"
        return True

    def tmpname(self) -> str:
        """A free path in the temporary folder. The file is not made."""
        return self.system.files.unique_path(self.system.temp_dir())

    def date(self, template: str, seconds: int) -> str | dict[str, Any]:
        """Text, or the fields for `*t`. A template that starts with `!` is in UTC."""
        try:
            moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
            moment = moment if template.startswith("!") else moment.astimezone()
        except (OverflowError, OSError, ValueError):
            raise Raise("bad argument #2 to date (time out of range)") from None
        template = template.lstrip("!")
        if template.startswith("*t"):
            parts = dict(zip(("year", "month", "day", "hour", "min", "sec"), moment.timetuple(), strict=False))
            return {**parts, "wday": moment.isoweekday() % 7 + 1, "yday": 0, "isdst": False}
        fields = _date_fields(moment)
        return re.sub("%(.)", lambda found: fields.get(found[1], found[0]), template, flags=re.DOTALL)

    def time(self, year: int, month: int, day: int, hour: int, minute: int, second: int) -> float:
        """Seconds since 1970 for a local time. A field past its range carries into the next."""
        try:
            first_of_month = datetime(year + (month - 1) // 12, (month - 1) % 12 + 1, 1)
            since_then = timedelta(days=day - 1, hours=hour, minutes=minute, seconds=second)
            return (first_of_month + since_then).timestamp()
        except (OverflowError, OSError, ValueError, TypeError):
            raise Raise("bad argument #1 to time (date out of range)") from None

    @cached_property
    def _generator(self) -> "Random":
        from random import Random

        return Random()

    def random(self) -> float:
        """A number from 0 up to 1, from this VM's own generator."""
        return self._generator.random()

    def randomseed(self, seed: int) -> None:
        """The same seed gives the same numbers, though not those of Go."""
        self._generator.seed(seed)
