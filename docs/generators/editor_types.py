"""Types for the Lua language server. copier reads templates from git, so they are committed."""

from collections.abc import Iterator, Mapping

from .api import Member
from .lua_api import HookTypes, LuaApi, Table

_HEAD = """---@meta
-- The types of vfox and mise, for the editor. `vfox-sdk update` maintains this file.
-- luacheck: ignore"""
# The hooks whose result may take other forms than the one that the model describes.
_OTHER_FORMS = {"MiseEnv": "|vfox.EnvVar[]", "MiseInstallSatisfied": "|boolean"}

_TEST_MODULE = """---@class vfox.TestOptions
---@field os? string
---@field arch? string
---@field env? table<string, string|false> All that os.getenv sees.
---@field http? fun(request: { method: string, url: string, headers: table<string, string> }): table?, string?

---@class vfox.module.vfox.test
---@field load fun(options?: vfox.TestOptions): vfox.LoadedPlugin Once in each test file.
---@field host? "mise" Nil on vfox."""

# The language server takes a file for one module alone, so this one stands for them all.
_ANY_MODULE = """--- What `require` gives for a host's module, since .luarc.json has this file last in `runtime.path`.
--- For the members of just one, put its class before the `require`: `---@type vfox.module.http`.
---@class vfox.Module: {modules}
local module = {{}}

return module
"""


def _note(notes: Mapping[str, str], hosts: tuple[str, ...]) -> str:
    """What the hosts say of something, with their names where they differ."""
    if len(notes) < len(hosts):
        return " ".join([f"Only on {' and '.join(notes)}.", *filter(None, notes.values())])
    if len(set(notes.values())) == 1:
        return next(iter(notes.values()))
    return " ".join(f"On {host}: {note}" for host, note in notes.items() if note)


def _field(name: str, by_host: Mapping[str, Member], owner: str, hosts: tuple[str, ...]) -> str:
    """Where the hosts' types differ, the first host's stands: vfox's can fail in more ways."""
    kind = next(iter(by_host.values())).type.replace("(self", f"(self: {owner}")
    is_optional = kind.endswith("?") and not kind.startswith("fun(")
    note = _note({host: member.note for host, member in by_host.items()}, hosts)
    declaration = f"{name}? {kind.removesuffix('?')}" if is_optional else f"{name} {kind}"
    return f"---@field {declaration} # {note}" if note else f"---@field {declaration}"


def _class(name: str, table: Table, api: LuaApi) -> str:
    # A table that one host lacks says so once, and not for each member.
    hosts = tuple(host for host in api.hosts if any(host in by_host for by_host in table.values())) or api.hosts
    heading = [f"--- Only on {' and '.join(hosts)}."] if hosts != api.hosts else []
    fields = (_field(member, by_host, name, hosts) for member, by_host in table.items())
    return "\n".join([*heading, f"---@class {name}", *fields])


def _module(name: str, both: LuaApi) -> str:
    table = both.modules[name]
    text = _class(f"vfox.module.{name}", table, both)
    if all(len({member.type for member in by_host.values()}) == 1 for by_host in table.values()):
        return text
    # A plugin for mise alone should not be asked to check for a nil that never comes.
    mise = LuaApi(["mise"])
    for_mise = _class(f"vfox.module.{name}", mise.modules[name], mise)
    return f"{{% if on_vfox %}}\n{text}\n{{% else %}}\n{for_mise}\n{{% endif %}}"


def _globals(api: LuaApi) -> Iterator[str]:
    for name, by_host in api.globals.items():
        note = _note({host: member.note for host, member in by_host.items()}, api.hosts)
        lines = [f"--- {note}"] if note else []
        yield "\n".join([*lines, f"---@type {next(iter(by_host.values())).type}", f"{name} = ..."])


def _hook_fields(name: str, by_host: Mapping[str, HookTypes], api: LuaApi) -> tuple[str, str]:
    """A hook as the plugin defines it, and as a test calls it."""
    context, result, *_ = next(iter(by_host.values()))
    note = _note({host: types.note for host, types in by_host.items()}, api.hosts)
    defined = f": {result}{_OTHER_FORMS.get(name, '')}|nil" if result else ""
    return (
        f"---@field {name}? fun(self: vfox.Plugin, ctx: {context}){defined} # {note}",
        f"---@field {name} fun(self: vfox.LoadedPlugin, ctx: table){result and ': ' + result}",
    )


def _plugin(api: LuaApi) -> list[str]:
    defined, called = zip(*(_hook_fields(name, by_host, api) for name, by_host in api.hooks.items()), strict=True)
    # `PLUGIN = {}` is filled line by line, so no field of it can be demanded.
    metadata = {
        key: {host: Member(member.type.removesuffix("?") + "?") for host, member in by_host.items()}
        for key, by_host in api.records["Metadata"].items()
    }
    return [
        *(_class(f"vfox.{name}", table, api) for name, table in (api.records | {"Metadata": metadata}).items()),
        "\n".join(["--- The plugin as a test sees it.", "---@class vfox.LoadedPlugin", *called]),
        "\n".join(["---@class vfox.Plugin: vfox.Metadata", *defined, "PLUGIN = {}"]),
    ]


def editor_types() -> str:
    """The template of a plugin's `types/vfox.lua`."""
    api = LuaApi()
    modules = ", ".join(f"vfox.module.{name}" for name in (*api.modules, "vfox.test"))
    blocks = [
        _HEAD,
        *_plugin(api),
        *_globals(api),
        *(_class(f"vfox.{name}", table, api) for name, table in api.classes.items()),
        *(_module(name, api) for name in api.modules),
        _TEST_MODULE,
        _ANY_MODULE.format(modules=modules),
    ]
    return "\n\n".join(blocks)
