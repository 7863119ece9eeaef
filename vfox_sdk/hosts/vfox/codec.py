"""Tell `codec.lua` the model's shapes, which that file describes.

They cross as Lua source, so that a blank record can be one table constructor. Filling it key by key is far slower.
"""

from collections.abc import Iterable

from ...lua.vm import PartServices
from ...model.results import Metadata
from ...model.shapes import Field, Shape, shape_of
from ...model.text import lua_string
from .description import HOST
from .hooks import HOOKS

_BLANKS = {"text": '""', "list": "for_lua and {}", "map": "for_lua and {}", "record": "nil"}


def _list(items: Iterable[str]) -> str:
    return "{" + ",".join(items) + "}"


def _table(fields: dict[str, str]) -> str:
    return _list(f"{key}={value}" for key, value in fields.items())


def _shape(shape: Shape) -> str:
    if shape.kind == "text":
        return "nil"
    if shape.items:
        return _table({"kind": lua_string(shape.kind), "items": _shape(shape.items)})
    return _record(shape.fields)


def _record(fields: tuple[Field, ...]) -> str:
    blank = _table({field.key: _BLANKS[field.shape.kind] for field in fields if not field.on_demand})
    record = {
        "kind": lua_string("table"),
        "keys": lua_string("\0".join(field.getter or field.key for field in fields)),
        "names": _table({name: lua_string(field.key) for field in fields for name in (field.key, field.go_name)}),
        "shapes": _table({field.key: _shape(field.shape) for field in fields if field.shape.kind != "text"}),
        "blank": f"function(for_lua) return {blank} end",
    }
    if on_demand := [lua_string(field.key) for field in fields if field.on_demand]:
        record["on_demand"] = _list(on_demand)
    for field in fields:
        if field.getter:
            record["getter"] = _table({"key": lua_string(field.key), "name": lua_string(field.getter)})
    return _table(record)


class Services(PartServices):
    """Each method gives the source of a Lua table."""

    def host(self) -> str:
        """`{ version, hooks, required }`: the names of the hooks with the required ones first, and those as a set."""
        required_first = sorted(HOOKS, key=lambda name: not HOOKS[name].required)
        return _table(
            {
                "version": lua_string(HOST.version),
                "hooks": _list(map(lua_string, required_first)),
                "required": _table({name: "true" for name, hook in HOOKS.items() if hook.required}),
            }
        )

    def metadata(self) -> str:
        """The shape of `PLUGIN`."""
        return _shape(shape_of(Metadata, HOST.metadata_without))

    def hook(self, name: str) -> str:
        """`{ context, result, empty_is_none }`: the shapes of a hook, and whether an empty result counts as none."""
        hook = HOOKS[name]
        return _table(
            {
                "context": _shape(shape_of(hook.context)),
                "result": _shape(shape_of(hook.result, hook.without)) if hook.result else "nil",
                "empty_is_none": "true" if hook.empty_is_none else "false",
            }
        )
