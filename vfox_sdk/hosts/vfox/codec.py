"""Tell `codec.lua` the model's shapes."""

from collections.abc import Iterable
from functools import cache

from ...lua.vm import PartServices
from ...model.results import Metadata
from ...model.shapes import Shape, shape_of
from ...model.text import lua_string
from .description import HOST
from .hooks import HOOKS


def _table(items: Iterable[str]) -> str:
    return "{" + ",".join(items) + "}"


def _literal(shape: Shape) -> str:
    if shape.kind == "text":
        return "nil"
    if shape.items:
        return f'{{kind="{shape.kind}",items={_literal(shape.items)}}}'
    blanks = {"text": '""', "list": "for_lua and {}", "map": "for_lua and {}", "record": "nil"}
    blank = _table(f"{field.key}={blanks[field.shape.kind]}" for field in shape.fields if not field.on_demand)
    on_demand = [f'"{field.key}"' for field in shape.fields if field.on_demand]
    return _table(
        [
            'kind="table"',
            "keys=" + lua_string("\0".join(field.getter or field.key for field in shape.fields)),
            "names=" + _table(f'{name}="{field.key}"' for field in shape.fields for name in (field.key, field.go_name)),
            "shapes="
            + _table(f"{field.key}={_literal(field.shape)}" for field in shape.fields if field.shape.kind != "text"),
            f"blank=function(for_lua) return {blank} end",
            *([f"on_demand={_table(on_demand)}"] if on_demand else []),
            *(f'getter={{"{field.key}","{field.getter}"}}' for field in shape.fields if field.getter),
        ]
    )


@cache
def _shapes(name: str) -> bytes:
    if hook := HOOKS.get(name):
        result = _literal(shape_of(hook.result, hook.without)) if hook.result else "nil"
        context, empty_is_none = _literal(shape_of(hook.context)), str(hook.empty_is_none).lower()
        literal = f"{{context={context},result={result},empty_is_none={empty_is_none}}}"
    elif name == "PLUGIN":
        literal = _literal(shape_of(Metadata, HOST.metadata_without))
    else:
        required_first = _table(f'"{hook}"' for hook in sorted(HOOKS, key=lambda hook: not HOOKS[hook].required))
        required = sum(hook.required for hook in HOOKS.values())
        literal = f'{{hooks={required_first},required={required},version="{HOST.version}"}}'
    return HOST.engine.precompile_ours(f"return {literal}".encode())


class Services(PartServices):
    shapes = staticmethod(_shapes)
