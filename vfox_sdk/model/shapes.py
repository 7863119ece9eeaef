"""The model's classes as vfox sees them: the shapes of Lua tables."""

from __future__ import annotations

import typing
from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Any, Literal, NamedTuple

import attrs


class Shape(NamedTuple):
    kind: Literal["text", "list", "map", "record"]
    name: str = ""
    items: Shape | None = None
    fields: tuple[Field, ...] = ()


class Field(NamedTuple):
    attribute: str
    key: str
    go_name: str
    shape: Shape
    # vfox leaves out the main package's checksums unless the hook gave one, or a key that it does not know.
    on_demand: bool
    getter: str


def lua_key(attribute: str) -> str:
    first, *others = attribute.split("_")
    return first + "".join(word[:1].upper() + word[1:] for word in others)


@cache
def shape_of(annotation: Any, without: tuple[str, ...] = (), is_nested: bool = False) -> Shape:
    """The shape of a type. `without` names the fields to leave out, such as "Sdk.note"."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation is str:
        return Shape("text")
    if origin in (UnionType, typing.Union):
        return shape_of(arguments[0], without, is_nested)
    if origin is tuple:
        return Shape("list", items=shape_of(arguments[0], without, is_nested))
    if origin is Mapping:
        return Shape("map", items=shape_of(arguments[1], without, is_nested))
    fields = tuple(
        Field(
            attribute=field.name,
            key=(key := lua_key(field.name)),
            go_name=field.metadata.get("go_name", key[0].upper() + key[1:]),
            shape=shape_of(field.type, (*without, *field.metadata.get("without", ())), "without" in field.metadata),
            on_demand="checksum" in field.metadata and not is_nested,
            getter=field.metadata.get("getter", ""),
        )
        for field in attrs.fields(attrs.resolve_types(annotation))
        if f"{annotation.__name__}.{field.name}" not in without
    )
    return Shape(
        "record",
        annotation.__name__ + "WithoutAddition" * is_nested + "WithoutName" * ("Sdk.name" in without),
        fields=fields,
    )
