"""Tell `codec.lua` the model's shapes."""

from functools import cache
from typing import Any

from ...lua.vm import Latin1Data, PartServices
from ...model.results import Metadata
from ...model.shapes import Field, Shape, shape_of
from .description import HOST
from .hooks import HOOKS

# A test sees these only if the hook gave them, as on vfox.
_NEVER_BLANK = ("checksum", "attestation", "sha256", "sha512", "sha1", "md5")


def _is_filled_in(field: Field) -> bool:
    return field.shape.kind in ("text", "list", "map") and field.key not in _NEVER_BLANK


def _describe(shape: Shape, whole: Shape) -> dict[str, Any]:
    """`whole` is the same shape with the fields that mise lacks, which a test of both hosts may look at."""
    if shape.items and whole.items:
        return {"kind": shape.kind, "items": _describe(shape.items, whole.items)}
    if shape.kind != "record":
        return {"kind": shape.kind}
    whole_shapes = {field.key: field.shape for field in whole.fields}
    fields = [
        {"key": field.key, "shape": _describe(field.shape, whole_shapes[field.key]), "required": field.required}
        for field in shape.fields
        if not field.getter
    ]
    blanks = {field.key: field.shape.kind for field in whole.fields if _is_filled_in(field) and not field.getter}
    return {"kind": "record", "name": shape.name, "fields": fields, "blanks": blanks}


@cache
def _shapes(name: str) -> Latin1Data:
    if name == "PLUGIN":
        metadata = shape_of(Metadata, HOST.metadata_without)
        return Latin1Data(_describe(metadata, metadata))
    hook = HOOKS[name]
    context = shape_of(hook.context, hook.without)
    shapes = {"file": hook.file, "context": _describe(context, context)}
    if hook.result:
        shapes["result"] = _describe(shape_of(hook.result, hook.without), shape_of(hook.result))
    return Latin1Data(shapes)


class Services(PartServices):
    """What `codec.lua` asks of Python."""

    shapes = staticmethod(_shapes)
