"""Types for the Lua language server. copier reads templates from git, so they are committed."""

from collections.abc import Mapping

from .api import Member
from .lua_api import HookTypes, LuaApi, Table

_GENERATED = "-- Written by vfox-sdk, whose `update` keeps it current."
# The module whose file declares each class. Any other goes with the globals.
_HOMES = {
    "HttpRequest": "http",
    "HttpResponse": "http",
    "Selection": "html",
    "CommandOptions": "cmd",
    "FileStatus": "file",
}
# The hooks whose result may take other forms than the one that the model describes.
_OTHER_FORMS = {"MiseEnv": "|vfox.EnvVar[]", "MiseInstallSatisfied": "|boolean"}

_TEST_MODULE = """---@meta vfox.test

---@class vfox.TestOptions
---@field os? string
---@field arch? string
---@field env? table<string, string|false> All that os.getenv sees.
---@field http? fun(request: { method: string, url: string, headers: table<string, string> }): table?, string?

---@class vfox.test
---@field load fun(options?: vfox.TestOptions): vfox.LoadedPlugin Once in each test file.
---@field host? "mise" Nil on vfox.
local test = {}

return test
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


def _classes_at_home(module: str | None, api: LuaApi) -> list[str]:
    return [_class(f"vfox.{name}", table, api) for name, table in api.classes.items() if _HOMES.get(name) == module]


def _module_file(module: str, api: LuaApi) -> str:
    declaration = _class(f"vfox.module.{module}", api.modules[module], api) + "\nlocal module = {}"
    return "\n\n".join(
        [f"---@meta {module}\n{_GENERATED}", *_classes_at_home(module, api), declaration, "return module\n"]
    )


def _globals_file(api: LuaApi) -> str:
    blocks = [f"---@meta\n{_GENERATED}", *_classes_at_home(None, api)]
    for name, by_host in api.globals.items():
        note = _note({host: member.note for host, member in by_host.items()}, api.hosts)
        lines = [f"--- {note}"] if note else []
        blocks.append("\n".join([*lines, f"---@type {next(iter(by_host.values())).type}", f"{name} = ..."]))
    return "\n\n".join(blocks) + "\n"


def _hook_fields(name: str, by_host: Mapping[str, HookTypes], api: LuaApi) -> tuple[str, str]:
    """A hook as the plugin defines it, and as a test calls it."""
    context, result, *_ = next(iter(by_host.values()))
    note = _note({host: types.note for host, types in by_host.items()}, api.hosts)
    defined = f": {result}{_OTHER_FORMS.get(name, '')}|nil" if result else ""
    return (
        f"---@field {name}? fun(self: vfox.Plugin, ctx: {context}){defined} # {note}",
        f"---@field {name} fun(self: vfox.LoadedPlugin, ctx: table){result and ': ' + result}",
    )


def _hooks_file(api: LuaApi) -> str:
    defined, called = zip(*(_hook_fields(name, by_host, api) for name, by_host in api.hooks.items()), strict=True)
    # `PLUGIN = {}` is filled line by line, so no field of it can be demanded.
    metadata = {
        key: {host: Member(member.type.removesuffix("?") + "?") for host, member in by_host.items()}
        for key, by_host in api.records["Metadata"].items()
    }
    blocks = [
        f"---@meta\n{_GENERATED}",
        *(_class(f"vfox.{name}", table, api) for name, table in (api.records | {"Metadata": metadata}).items()),
        "\n".join(["--- The plugin as a test sees it.", "---@class vfox.LoadedPlugin", *called]),
        "\n".join(["---@class vfox.Plugin: vfox.Metadata", *defined, "PLUGIN = {}"]),
    ]
    return "\n\n".join(blocks) + "\n"


def type_files() -> dict[str, str]:
    """The text of each file in the templates' `types/`, by its name there."""
    both, mise_alone = LuaApi(), LuaApi(["mise"])
    files = {"hooks.lua": _hooks_file(both), "runtime.lua": _globals_file(both), "vfox_test.lua": _TEST_MODULE}
    for module, table in both.modules.items():
        name, text = module.replace(".", "_") + ".lua", _module_file(module, both)
        if any(len({member.type for member in by_host.values()}) > 1 for by_host in table.values()):
            # A plugin for mise alone should not be asked to check for a nil that never comes.
            for_mise = _module_file(module, mise_alone)
            name += ".jinja"
            text = f"{{% if on_vfox | default(true) -%}}\n{text}{{% else -%}}\n{for_mise}{{% endif -%}}\n"
        files[name] = text
    for alias, (host, module) in both.aliases.items():
        declaration = f"--- Only on {host}.\n---@type vfox.module.{module}\nlocal module = ...\n\nreturn module\n"
        files[alias.replace(".", "_") + ".lua"] = f"---@meta {alias}\n{_GENERATED}\n\n{declaration}"
    return files
