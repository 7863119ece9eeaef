"""The model's classes as a host sees them: the shapes of Lua tables."""

import typing
from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Any, Literal, NamedTuple

import attrs


class Shape(NamedTuple):
    """A list or a map has `items`, and a record has a `name` and `fields`. "data" is anything that TOML can hold."""

    kind: Literal["text", "flag", "data", "list", "map", "record"]
    name: str = ""
    items: "Shape | None" = None
    fields: tuple["Field", ...] = ()


class Field(NamedTuple):
    """One field of a record: its name in Python, its key in Lua, and its name in vfox's Go, which is a key too."""

    attribute: str
    key: str
    go_name: str
    shape: Shape
    # Whether mise refuses a result without it. vfox fills in whatever is missing.
    required: bool
    # vfox leaves out the main package's checksums unless the hook gave one, or a key that it does not know.
    on_demand: bool
    # The name of the function that a hook gets in place of this field, if it gets one.
    getter: str


_SIMPLE_SHAPES = {str: Shape("text"), bool: Shape("flag"), Any: Shape("data")}


def camel_case(name: str) -> str:
    """`root_path` as `rootPath`."""
    first, *others = name.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in others)


def lua_key(field: "attrs.Attribute[Any]") -> str:
    """A field's key in Lua."""
    key: str = field.metadata.get("key") or camel_case(field.name)
    return key


@cache
def shape_of(annotation: Any, without: tuple[str, ...] = ()) -> Shape:
    """The shape of a type. `without` names the fields to leave out, such as "Sdk.note"."""
    if annotation in _SIMPLE_SHAPES:
        return _SIMPLE_SHAPES[annotation]
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (UnionType, typing.Union):
        return shape_of(arguments[0], without)
    if origin is tuple:
        return Shape("list", items=shape_of(arguments[0], without))
    if origin is Mapping:
        return Shape("map", items=shape_of(arguments[1], without))
    return _record_shape(annotation, without)


def _record_shape(cls: type, without: tuple[str, ...]) -> Shape:
    is_addition = "Package.addition" in without
    fields = []
    for field in attrs.fields(attrs.resolve_types(cls)):
        if f"{cls.__name__}.{field.name}" in without:
            continue
        key = lua_key(field)
        fields.append(
            Field(
                attribute=field.name,
                key=key,
                go_name=field.metadata.get("go_name", key[0].upper() + key[1:]),
                shape=shape_of(field.type, (*without, *field.metadata.get("without", ()))),
                required=field.metadata.get("required", False),
                on_demand=field.metadata.get("checksum", False) and not is_addition,
                getter=field.metadata.get("getter", ""),
            )
        )
    return Shape("record", cls.__name__, fields=tuple(fields))
