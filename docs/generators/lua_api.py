"""The APIs of all hosts side by side, from which the editor types and the reference page are written."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from vfox_sdk.hosts import HOST_NAMES, find_host
from vfox_sdk.model.results import Metadata
from vfox_sdk.model.shapes import Shape, shape_of

from .api import Member, Members, find_api

T = TypeVar("T")

# For each member's name, what each host that has it says of it.
Table = dict[str, dict[str, Member]]


class HookTypes(NamedTuple):
    """A hook on one host: the names of its types, and its note."""

    context: str
    result: str
    note: str
    is_required: bool


def side_by_side(by_host: Mapping[str, Mapping[str, T]]) -> dict[str, dict[str, T]]:
    """Turn a mapping by host and then name into one by name and then host."""
    merged: dict[str, dict[str, T]] = {}
    for host, named in by_host.items():
        for name, value in named.items():
            merged.setdefault(name, {})[host] = value
    return merged


def _tables(by_host: Mapping[str, Mapping[str, Members]]) -> dict[str, Table]:
    return {name: side_by_side(members) for name, members in side_by_side(by_host).items()}


class LuaApi:
    """What these hosts give a plugin and take from it."""

    def __init__(self, hosts: Iterable[str] = HOST_NAMES) -> None:
        apis = {host: find_api(host) for host in hosts}
        self.hosts = tuple(apis)
        self.modules = _tables({host: api.modules for host, api in apis.items()})
        # For each further name of a module: the host that knows it, and the module.
        self.aliases = {alias: (host, name) for host, api in apis.items() for alias, name in api.aliases.items()}
        self.classes = _tables({host: api.classes for host, api in apis.items()})
        self.globals = side_by_side({host: api.globals for host, api in apis.items()})
        # The model's classes: contexts, results and the metadata.
        self.records: dict[str, Table] = {}
        self.hooks: dict[str, dict[str, HookTypes]] = {}
        for host, api in apis.items():
            self._add_model(host, api.hooks)

    def _add_model(self, host_name: str, notes: Mapping[str, str]) -> None:
        host = find_host(host_name)
        self._type_of(shape_of(Metadata, host.metadata_without), host_name, is_given=False)
        for hook in host.hooks.values():
            context = self._type_of(shape_of(hook.context, hook.without), host_name, is_given=True)
            result = shape_of(hook.result, hook.without) if hook.result else None
            result_type = self._type_of(result, host_name, is_given=False) if result else ""
            types = HookTypes(context, result_type, notes[hook.name], hook.required)
            self.hooks.setdefault(hook.name, {})[host_name] = types

    def _type_of(self, shape: Shape, host: str, *, is_given: bool) -> str:
        """A shape's type, whose records are noted. A host fills in every field that it gives."""
        if shape.items:
            items = self._type_of(shape.items, host, is_given=is_given)
            return f"{items}[]" if shape.kind == "list" else f"table<string, {items}>"
        if shape.kind != "record":
            return {"text": "string", "flag": "boolean", "data": "any"}[shape.kind]
        # Detect returns an SDK, which other hooks are given. As a result, its fields are optional.
        name = f"{shape.name}Result" if shape.name == "Sdk" and not is_given else shape.name
        record = self.records.setdefault(name, {})
        for field in shape.fields:
            kind = self._type_of(field.shape, host, is_given=is_given)
            if field.getter:
                kind = f"fun(): {kind}"
            elif not (is_given or field.required):
                kind += "?"
            record.setdefault(field.getter or field.key, {}).setdefault(host, Member(kind))
        return f"vfox.{name}"
