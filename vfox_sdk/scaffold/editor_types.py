"""LuaLS types for the hooks, derived from the model.

copier reads templates from git, so the output is committed. After a change to the model:

    python -m vfox_sdk.scaffold.editor_types > templates/plugin/types/hooks.lua
"""

from ..hosts.vfox.hooks import HOOKS
from ..model.results import Metadata
from ..model.shapes import Shape, shape_of


def hook_types() -> str:
    classes: dict[str, str] = {}

    def annotation(shape: Shape, *, is_given: bool) -> str:
        """vfox fills in every field that it gives, and a plugin may leave out any."""
        if shape.items:
            items = annotation(shape.items, is_given=is_given)
            return f"{items}[]" if shape.kind == "list" else f"table<string, {items}>"
        if shape.kind == "text":
            return "string"
        lines = [f"---@class vfox.{shape.name}"]
        for field in shape.fields:
            kind = annotation(field.shape, is_given=is_given)
            lines.append(
                f"---@field {field.getter} fun(): {kind}"
                if field.getter
                else f"---@field {field.key}{'?' * (not is_given)} {kind}"
            )
        classes.setdefault(shape.name, "\n".join(lines))
        return f"vfox.{shape.name}"

    plugin = [f"---@class vfox.Plugin: {annotation(shape_of(Metadata), is_given=False)}"]
    loaded = ["--- The plugin as a test sees it.", "---@class vfox.LoadedPlugin"]
    for hook in HOOKS.values():
        context = annotation(shape_of(hook.context), is_given=True)
        result = f": {annotation(shape_of(hook.result, hook.without), is_given=False)}?" if hook.result else ""
        plugin.append(f"---@field {hook.name}? fun(self: vfox.Plugin, ctx: {context}){result}")
        loaded.append(f"---@field {hook.name} fun(self: vfox.LoadedPlugin, ctx: table){result.rstrip('?')}")
    header = "---@meta\n-- Generated from vfox-sdk's model of the hooks."
    return "\n\n".join([header, *classes.values(), "\n".join(loaded), "\n".join([*plugin, "PLUGIN = {}"])]) + "\n"


if __name__ == "__main__":
    print(hook_types(), end="")
