"""The manual's reference page, from the same source as the editor types."""

import re
from collections.abc import Iterable, Mapping

from .api import Member
from .lua_api import HookTypes, LuaApi, Table

_INTRODUCTION = """# Hooks and modules

A hook is a method of `PLUGIN`, in a file of its own under `hooks/`. It gets a context, and returns a result:

```lua
function PLUGIN:PreInstall(ctx)
    local file = "tool-" .. ctx.version .. "-" .. RUNTIME.osType .. ".zip"
    return { version = ctx.version, url = "https://example.com/" .. file }
end
```

This page has what each host gives and takes. A `?` marks what may be nil, and a dash what the host lacks. It is
generated, from the same source as the editor types in a plugin's `types/`."""


def _short(lua_type: str) -> str:
    return re.sub(r"vfox\.(module\.)?", "", lua_type)


def _table(first_heading: str, rows: Iterable[tuple[str, Mapping[str, str]]], api: LuaApi) -> str:
    lines = [f"| {first_heading} | {' | '.join(api.hosts)} |", "|---" * (len(api.hosts) + 1) + "|"]
    for name, by_host in rows:
        cells = [by_host.get(host, "-") for host in api.hosts]
        lines.append(f"| {name} | {' | '.join(cells)} |")
    return "\n".join(lines)


def _cell(member: Member) -> str:
    """A function as `(text, separator?) -> string[]`, and a field as its type."""
    text = _short(member.type)
    if function := re.fullmatch(r"fun\((.*)\)(?:: ([^()]*))?", text):
        parameters = re.sub(r": (fun\(.*\)|\{.*\}|[^,]*)", "", function[1])
        text = f"({re.sub('^self(, )?', '', parameters)})" + (f" -> {function[2]}" if function[2] else "")
    return f"`{text}` {member.note}".strip()


def _members(first_heading: str, table: Table, api: LuaApi) -> str:
    rows = ((f"`{name}`", {host: _cell(member) for host, member in by_host.items()}) for name, by_host in table.items())
    return _table(first_heading, rows, api)


def _fields(record: Table, host: str) -> str:
    """A record's keys, each with its type unless that is text."""
    fields = []
    for key, by_host in record.items():
        if member := by_host.get(host):
            kind = _short(member.type)
            fields.append(
                f"`{key}{kind.removeprefix('string')}`" if kind in ("string", "string?") else f"`{key}: {kind}`"
            )
    return ", ".join(fields)


def _hook(name: str, by_host: Mapping[str, HookTypes], api: LuaApi) -> str:
    def of_type(lua_type: str, host: str) -> str:
        name = _short(lua_type).removesuffix("[]")
        described = _fields(api.records[name], host) if name in api.records else f"`{name}`"
        return f"A list of {described}" if lua_type.endswith("[]") else described or "An empty table"

    rows = {
        "Context": {host: of_type(types.context, host) for host, types in by_host.items()},
        "Result": {host: of_type(types.result, host) if types.result else "Ignored" for host, types in by_host.items()},
        "Notes": {
            host: f"Required. {types.note}" if types.is_required else types.note for host, types in by_host.items()
        },
    }
    if len(by_host) == 1:
        (host,) = by_host
        lines = (f"- {row}: {cells[host]}" for row, cells in rows.items() if row != "Notes")
        return "\n".join([f"### {name}\n\nOnly on {host}. {rows['Notes'][host]}\n", *lines])
    return f"### {name}\n\n{_table('', rows.items(), api)}"


def _modules(api: LuaApi) -> list[str]:
    return [
        f"### `{name}`\n\n{_aliases(name, api)}{_members('Function', table, api)}"
        for name, table in api.modules.items()
    ]


def _aliases(module: str, api: LuaApi) -> str:
    others = (f"On {host} it is `{alias}` too.\n\n" for alias, (host, name) in api.aliases.items() if name == module)
    return "".join(others)


def reference_page() -> str:
    """The whole page, as Markdown."""
    api = LuaApi()
    shared_records = (
        (f"`{name}`", {host: fields for host in api.hosts if (fields := _fields(api.records[name], host))})
        for name in ("Metadata", "Sdk", "Package", "EnvVar", "Tool", "ShadowHint")
    )
    sections = [
        _INTRODUCTION,
        "## Hooks",
        "A key with no type is text. `PLUGIN` itself is a `Metadata`.",
        _table("Table", shared_records, api),
        *(_hook(name, by_host, api) for name, by_host in api.hooks.items()),
        "## Modules",
        *_modules(api),
        "## Globals",
        _members("Name", api.globals, api),
        "## Tables of modules and globals",
        *(f"### {name}\n\n{_members('Member', table, api)}" for name, table in api.classes.items()),
    ]
    return "\n\n".join(sections) + "\n"
