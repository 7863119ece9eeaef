"""Take out of a snapshot what must not be stored: credentials, and the time of the run."""

import re
import time
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from ..model.credentials import MASK, is_credential

# Seconds since 1970 in a query, with or without milliseconds, as plugins add them to get past a cache.
_TIME_IN_QUERY = re.compile(r"(?<=[?=])(\d{10})(?:\d{3})?(?![\w.])")
# The tables whose keys are the names of headers, variables or options.
_NAMED_VALUES = ("headers", "env", "options")


class Masks:
    """`redact` masks the credentials in a text. The run began at the time `started`."""

    def __init__(self, redact: Callable[[str], str], started: float) -> None:
        self._started = int(started)
        # A long list comes once for each platform.
        self.text: Callable[[str], str] = cache(lambda text: self.without_time(redact(text)))

    def without_time(self, url: str) -> str:
        """Mask the time of this run, and nothing else."""
        return _TIME_IN_QUERY.sub(
            lambda found: MASK if self._started <= int(found[1]) <= time.time() else found[0], url
        )

    def data(self, value: Any) -> Any:
        """A masked copy of plain data."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self.data(item) for item in value]
        if not isinstance(value, Mapping):
            return value
        if "key" in value and "value" in value:
            return {"key": self.text(value["key"]), "value": self._named(value["key"], value["value"])}
        return {self.text(key): self._field(key, item) for key, item in value.items()}

    def _field(self, key: str, value: Any) -> Any:
        if key in _NAMED_VALUES and isinstance(value, Mapping):
            return {self.text(name): self._named(name, item) for name, item in value.items()}
        return self.data(value)

    def _named(self, name: str, value: Any) -> Any:
        # `<install>/keys` is a folder, whatever its variable is called.
        is_secret = isinstance(value, str) and not re.match(r"<\w+[:>]", value) and is_credential(name, value)
        return MASK if is_secret else self.data(value)
