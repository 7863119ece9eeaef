"""What the source shows about running on mise."""

from collections.abc import Iterator

from ...lua.syntax.tree import Node
from ..report import Finding
from ..sources import SourceFile
from ..subject import Subject

_MISSING = {
    "debug",
    "os.setenv",
    "printTable",
    "VFOX_NAVIGATOR",
    *(f"vfox.strings.{name}" for name in ("fields", "trim_prefix", "trim_suffix")),
}
_MISSING_MODULES = {"fs": "file", "vfox.archiver": "archiver"}
# mise raises for any other field of these.
_KNOWN_FIELDS = {
    "RUNTIME": {"osType", "archType", "version", "pluginDirPath", "envType"},
    "Available": {"args", "version"},
    "PreInstall": {"version", "args"},
}
_CONTEXT_CHANGES = {
    ("PostInstall", "rootPath"): "`rootPath` is the SDK's own folder on mise, and its parent on vfox",
    ("ParseLegacyFile", "strategy"): "`strategy` is missing on mise",
    ("ParseLegacyFile", "getInstalledVersions"): "`getInstalledVersions` gives the available versions on mise",
}
_REQUESTS = ("http.get", "http.head", "http.download_file")


def find(subject: Subject) -> Iterator[Finding]:
    uses_html = any(module == "html" for file in subject.sources for module, _ in file.requires)
    for file in subject.sources:
        if file.name == "main.lua" and not any(other.name == "metadata.lua" for other in subject.all_sources):
            yield Finding(
                "mise-missing", "mise needs metadata.lua and hooks/, and does not load main.lua", None, file.name, 1
            )
        for node in file.tree.nodes:
            if verdict := _judge(file, node, uses_html):
                yield file.finding(verdict[0], node, verdict[1])


def _judge(file: SourceFile, node: Node, uses_html: bool) -> tuple[str, str] | None:
    if node.kind == "goto":
        return "mise-missing", "mise's Lua 5.1 has no `goto`"
    if file.plugin_function(node) in ("PreUse", "PreUninstall") and _has_statements(node):
        return "mise-ignored", f"mise never calls {file.plugin_function(node)}"
    if (
        node.kind == "method"
        and uses_html
        and len(node.children) == 1
        and (name := file.tree.called_name(node)) in ("last", "html")
    ):
        return "mise-missing", f"a selection has no `{name}` on mise"
    if (module := file.required_module(node)) in _MISSING_MODULES and not file.is_guarded(node):
        return "mise-missing", f"mise has `{_MISSING_MODULES[module]}` in place of `{module}`"
    if node.kind not in ("name", "field"):
        return None
    name = file.full_name(node)
    if name in _MISSING and not file.is_guarded(node):
        return "mise-missing", f"`{name}` does not exist on mise"
    # Code that prefers mise's own `try_get` never comes here on mise.
    if name in _REQUESTS and file.is_caught(node) and name.replace("http.", "try_") not in file.tree.tokens.texts:
        return "mise-pcall-http", f"`{name}` runs inside pcall"
    return _judge_field(file, node) if node.kind == "field" else None


def _has_statements(definition: Node) -> bool:
    function = definition.children[1] if definition.kind == "namedfunction" else definition.children[1].children[0]
    return bool(function.children[1].children)


def _judge_field(file: SourceFile, node: Node) -> tuple[str, str] | None:
    if node.children[0].kind != "name":
        return None
    owner, key = file.tree.text(node.children[0]), file.tree.tokens.texts[node.last]
    for statement in (each for each in file.ancestors(node) if each.kind == "namedfunction"):
        context_name = statement.children[1].children[0].children[-1:]
        if (hook := file.plugin_function(statement)) and owner in map(file.tree.text, context_name):
            owner = hook
    if change := _CONTEXT_CHANGES.get((owner, key)):
        return "mise-ignored", change
    if key not in _KNOWN_FIELDS.get(owner, [key]) and not file.is_caught(node):
        return "mise-missing", f"reading the unknown field `{file.tree.text(node)}` raises on mise"
    return None
