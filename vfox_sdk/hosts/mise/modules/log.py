"""The Python side of the `log` module."""

from ....lua.vm import PartServices
from ....model.text import to_bytes

_LEVELS = ("trace", "debug", "info", "warn", "error")
_SWITCHES = {"MISE_TRACE": "trace", "MISE_DEBUG": "debug"}


class Services(PartServices):
    """What `log.lua` asks of Python."""

    def is_shown(self, level: str) -> bool:
        """Whether mise, with these variables, shows a line of this level."""
        env = self.system.env
        switched_on = (name for variable, name in _SWITCHES.items() if env.get(variable) in ("1", "true"))
        least = next(switched_on, env.get("MISE_LOG_LEVEL", "").lower())
        return _LEVELS.index(level) >= _LEVELS.index(least if least in _LEVELS else "info")

    def write(self, line: str) -> None:
        """Show one line."""
        self.system.output(to_bytes(line))
