"""cattrs converters between the model's classes and plain data with the hosts' keys."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import attrs
import cattrs
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

from ..model.errors import InputError
from ..model.shapes import Shape, camel_case, lua_key
from ..model.text import to_bytes
from ..system.disk.inputs import read_json


def _renames(cls: type) -> dict[str, Any]:
    return {field.name: override(rename=lua_key(field)) for field in attrs.fields(attrs.resolve_types(cls))}


@cache
def lua_converter() -> cattrs.Converter:
    """For data that `codec.lua` checks, before or after."""
    converter = cattrs.Converter(detailed_validation=False)
    converter.register_structure_hook_factory(
        attrs.has, lambda cls: make_dict_structure_fn(cls, converter, **_renames(cls))
    )
    converter.register_unstructure_hook_factory(
        attrs.has, lambda cls: make_dict_unstructure_fn(cls, converter, **_renames(cls))
    )
    return converter


def _expect(value: Any, kinds: Any, description: str) -> Any:
    if not isinstance(value, kinds):
        raise TypeError(f"expected {description}, not {type(value).__name__}")
    return value


@cache
def _input_converter() -> cattrs.Converter:
    """Reads as Go's JSON decoder does: keys in any letter case, null as nothing, and no number for text."""
    converter = cattrs.Converter()

    def record(cls: type) -> Callable[[Any, type], Any]:
        structure: Callable[[Any, type], Any] = make_dict_structure_fn(cls, converter, **_renames(cls))
        keys = {lua_key(field).lower(): lua_key(field) for field in attrs.fields(cls)}

        def fold(data: Any, _: type) -> Any:
            items = _expect({} if data is None else data, Mapping, "a JSON object").items()
            return structure({keys.get(key.lower(), key): value for key, value in items if value is not None}, cls)

        return fold

    def texts(data: Any, _: type) -> tuple[str, ...]:
        return tuple(converter.structure(_expect(data, list | tuple, "a list"), list[str]))

    converter.register_structure_hook(str, lambda value, _: "" if value is None else _expect(value, str, "text"))
    converter.register_structure_hook_func(lambda kind: kind == tuple[str, ...], texts)
    converter.register_structure_hook_func(
        lambda kind: kind == Mapping[str, Any], lambda data, _: dict(_expect(data, Mapping, "a JSON object"))
    )
    converter.register_structure_hook_factory(attrs.has, record)
    return converter


def parse_context(text: str | bytes) -> dict[str, Any]:
    """The fields of a context, from their JSON. No text is an empty one."""
    context = read_json(to_bytes(text), "hook input must be a JSON object, but it") if text.strip() else {}
    if not isinstance(context, dict):
        raise InputError("hook input must be a JSON object")
    return context


def read_context(data: Mapping[str, Any], cls: type) -> Any:
    """A hook's context from what a user gave as JSON."""

    def describe(error: BaseException, _: Any) -> str:
        return str(error) if isinstance(error, TypeError) else "expected a JSON object"

    try:
        return _input_converter().structure(data, cls)
    except (cattrs.BaseValidationError, TypeError) as error:
        problems = (line.rpartition(" @ ") for line in cattrs.transform_error(error, "input", describe))
        raise InputError("; ".join(f"hook {camel_case(path)}: {problem}" for problem, _, path in problems)) from None


def as_printed(data: Any, shape: Shape) -> Any:
    """A result as `plugin run` prints it: fields in order, map keys sorted, and null for what was left out."""
    if shape.kind == "flag":
        return bool(data)
    if data is None or shape.kind in ("text", "data"):
        return data
    if shape.items and shape.kind == "list":
        return [as_printed(item, shape.items) for item in data]
    if shape.items:
        return {key: as_printed(data[key], shape.items) for key in sorted(data)}
    fields = (field for field in shape.fields if field.key in data or not field.on_demand)
    return {field.key: as_printed(data.get(field.key), field.shape) for field in fields}
