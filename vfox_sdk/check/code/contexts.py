"""The fields that a hook reads from its context, in its own body and in the functions that it passes it to."""

from collections.abc import Iterator
from typing import NamedTuple

from ...hosts import Host
from ...model.shapes import Shape, shape_of
from .expressions import Code
from .flow import Flow, fields_of
from .program import Program


class FieldRead(NamedTuple):
    """`code` reads the field at `path`, such as ("main", "version"), from the context of `hook`."""

    hook: str
    path: tuple[str, ...]
    code: Code


def context_reads(program: Program) -> Iterator[FieldRead]:
    """Each read of a field by a constant name, down to the fields of the SDKs in a context."""
    flow = Flow(program)
    for function in program.plugin_functions:
        context = function.parameters[1] if len(function.parameters) > 1 else None
        if function.name in program.host.hooks and context:
            yield from _reads_of(flow, function.name, (), flow.from_parameter(context))


def _reads_of(flow: Flow, hook: str, path: tuple[str, ...], values: list[Code]) -> Iterator[FieldRead]:
    fields = fields_of(values)
    own_keys = {field.key for field in fields if field.is_written}
    for field in (field for field in fields if field.key not in own_keys or field.key is None):
        # A computed key, as in `ctx.sdkInfo[PLUGIN.name]`, is written as "*".
        field_path = (*path, field.key or "*")
        yield FieldRead(hook, field_path, field)
        if len(field_path) < 3:
            yield from _reads_of(flow, hook, field_path, flow.from_expressions([field]))
    for item in filter(None, map(_loop_item, values)) if path else ():
        yield from _reads_of(flow, hook, (*path, "*"), flow.from_parameter(item))


def _loop_item(table: Code) -> Code | None:
    """The `item` of `for key, item in pairs(table)`."""
    loop = table.statement
    if table.parent.called_name == "pairs" and loop.kind == "forin" and len(loop.node.targets) == 2:
        return loop.at(loop.node.targets[1])
    return None


def fields_at(host: Host, hook: str, path: tuple[str, ...]) -> list[str] | None:
    """The fields that the host gives in the record at this path of a hook's context. None if no record is there."""
    if hook not in host.hooks:
        return None
    shape: Shape | None = shape_of(host.hooks[hook].context, host.hooks[hook].without)
    for key in path:
        if shape and shape.kind == "record":
            shape = next((field.shape for field in shape.fields if field.key == key), None)
        else:
            shape = shape.items if shape else None
    return [field.getter or field.key for field in shape.fields] if shape and shape.kind == "record" else None
