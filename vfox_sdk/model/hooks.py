"""The shape of a hook. Each host has a table of these, which the loader, the checks and the editor types all read."""

from typing import Any, Literal, NamedTuple

PluginKind = Literal["tool", "backend", "env"]


class Hook(NamedTuple):
    """One function of `PLUGIN` that a host calls."""

    name: str
    # Its file in `hooks/`, without the suffix.
    file: str
    # The attrs class of what it is given, and the type of what it returns, or None if that is ignored.
    context: type
    result: Any = None
    # The kind of plugin that it belongs to, and whether such a plugin must have it.
    kind: PluginKind = "tool"
    required: bool = False
    # Whether the host takes a result that holds nothing for no result.
    empty_is_none: bool = False
    # Whether it takes an error for no result, and says nothing.
    error_is_none: bool = False
    # The fields of the model's classes that this hook does not have, such as "Sdk.note".
    without: tuple[str, ...] = ()
