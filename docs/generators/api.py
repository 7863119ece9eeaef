"""How a host's Lua API is described. Each host's `*_api.py` is the one source of the editor types and the reference."""

from collections.abc import Mapping
from importlib import import_module
from typing import NamedTuple


class Member(NamedTuple):
    """A function or a field, with its type in the notation of the Lua language server."""

    type: str
    note: str = ""


Members = Mapping[str, Member]


class Api(NamedTuple):
    """All that a host gives a plugin besides Lua's own library and the contexts of hooks."""

    # By the name that `require` takes.
    modules: Mapping[str, Members]
    # The module that each further name stands for.
    aliases: Mapping[str, str]
    # The tables that modules and globals take and give, by the name of their type.
    classes: Mapping[str, Members]
    globals: Members
    # A line about each hook: when it runs, and what is done with its result.
    hooks: Mapping[str, str]


def find_api(host_name: str) -> Api:
    """The API of a host."""
    api: Api = import_module(f".{host_name}_api", __package__).API
    return api
