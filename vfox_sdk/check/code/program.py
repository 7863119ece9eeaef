"""The files that a host loads, taken together: their functions, who calls each, and what their names stand for."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from ...hosts import Host
from ...lua.syntax.scopes import is_method_name
from ...observe import Place
from ...observe.sources import Sources
from .expressions import Code, File

_LONGEST_CHAIN = 8
# Those of strings, files and HTML selections.
_STANDARD_METHODS = frozenset(
    "byte find format gmatch gsub len lower match rep sub upper close flush lines read seek write attr each eq first "
    "html last text".split()
)


class Function(NamedTuple):
    """A function that has a name. One that is a whole module has its file's."""

    name: str
    code: Code
    # The statement or the table's item that names it.
    definition: Code
    # The text of the table that holds it, "{}" in a constructor, and nothing if it is a variable.
    owner: str
    has_self: bool

    @property
    def parameters(self) -> list[Code | None]:
        """Its parameters. None stands for the `self` of a method, which is not declared."""
        declared: list[Code | None] = [*self.code.each(self.code.node.parameters)]
        return [None, *declared] if self.has_self else declared

    @property
    def uses_of_self(self) -> list[Code]:
        """Where a method reads its `self`."""
        names = (each for each in self.code.parts if each.kind == "name" and each.text == "self")
        return [each for each in names if each.variable and each.variable.declaration is self.code.node]

    @property
    def returns(self) -> list[Code]:
        """Its own `return` statements."""
        return [each for each in self.code.file.find("return") if each.function_around is self.code.node]


def functions_in(file: File) -> Iterator[Function]:
    """The named functions of a file."""
    for function in file.find("function"):
        holder = function.parent
        if holder.kind in ("localfunction", "namedfunction"):
            target, definition = holder.at(holder.node.target), holder
        elif holder.kind == "named":
            yield Function(holder.key or "", function, holder, "{}", has_self=False)
            continue
        elif function == file.result:
            yield Function(file.name, function, holder, "", has_self=False)
            continue
        elif holder.kind == "list" and holder.parent.kind in ("local", "assign"):
            definition, position = holder.parent, holder.node.children.index(function.node)
            if position >= len(definition.node.targets):
                continue
            target = definition.at(definition.node.targets[position])
        else:
            continue
        owner = target.at(target.node.owner).text if target.kind in ("field", "index") else ""
        name = (target.key or "") if owner else target.text
        yield Function(name, function, definition, owner, is_method_name(file.tree, target.node))


class Program:
    """The plugin as one host sees it."""

    def __init__(self, sources: Sources, host: Host) -> None:
        self.sources, self.host = sources, host
        self.files = [File(source) for source in sources.reachable(host)]
        self._module_files: dict[str, File | None] = {}

    def find(self, *kinds: str, mentioning: tuple[str, ...] = ()) -> Iterator[Code]:
        """The pieces of these kinds. With `mentioning`, only from the files that have one of those names."""
        for file in self.files:
            if not mentioning or file.mentions(*mentioning):
                yield from file.find(*kinds)

    def calls_at(self, place: Place | None) -> list[Code]:
        """The calls that start on a line."""
        files = (file for file in self.files if place and file.name == place.file)
        return [call for file in files if place for call in file.calls_by_line.get(place.line, ())]

    def uses_of(self, *full_names: str) -> Iterator[Code]:
        """Each place that names one of these globals or modules' fields directly."""
        last_names = tuple(name.rpartition(".")[2] for name in full_names)
        for code in self.find("name", "field", mentioning=last_names):
            if code.tokens[-1] in last_names and not code.variable and code.full_name in full_names:
                yield code

    def unguarded_uses_of(self, *full_names: str) -> list[Code]:
        """Those of `uses_of` that need the name to exist, unless the plugin defines it itself."""
        uses = list(self.uses_of(*full_names))
        supplied = {use.full_name for use in uses if use.is_written}
        return [use for use in uses if use.full_name not in supplied and not use.is_guarded]

    @cached_property
    def requires(self) -> list[tuple[str, Code]]:
        """Each module that is required by name, with the call."""
        return [(module, Code(file, node)) for file in self.files for module, node in file.source.requires]

    @cached_property
    def loads_by_computed_name(self) -> bool:
        """Whether it may load files that `files` lacks."""
        loaders = (call for call in self.find("call") if call.called_name in ("require", "dofile", "loadfile"))
        return any(not call.required_module for call in loaders) or any(self.uses_of("package.path"))

    @cached_property
    def functions(self) -> list[Function]:
        """The functions that have a name."""
        return [function for file in self.files for function in functions_in(file)]

    @cached_property
    def plugin_functions(self) -> list[Function]:
        """The functions that are stored in `PLUGIN`, hooks or not."""
        found = [function for function in self.functions if function.owner == "PLUGIN"]
        for target in self.find("field", mentioning=("PLUGIN",)):
            # As in `PLUGIN.EnvKeys = env_keys`.
            value = target.assigned_value if target.text == f"PLUGIN.{target.key}" else None
            if value and value.kind != "function" and (function := self.resolve(value)):
                found.append(function._replace(name=target.key or "", definition=target.statement, owner="PLUGIN"))
        return found

    def hook_around(self, code: Code) -> str | None:
        """The hook whose definition holds a piece of code."""
        hooks = (each for each in self.plugin_functions if each.name in self.host.hooks)
        parts = ((hook.name, part) for hook in hooks for part in (hook.definition, hook.code))
        return next((name for name, part in parts if part.file is code.file and part.holds(code.node)), None)

    def module_file(self, module: str) -> File | None:
        """The plugin's file that `require` finds."""
        if module not in self._module_files:
            name = self.sources.module_file(self.host, module)
            self._module_files[module] = next((file for file in self.files if file.name == name), None)
        return self._module_files[module]

    def writes_of(self, name: str) -> list[Code]:
        """Each target of an assignment that is the global of this name, or a field of this name in any table."""
        return self._writes.get(name, [])

    def value_of(self, code: Code, steps: int = _LONGEST_CHAIN) -> Code:
        """The expression behind a local, a global, a module or a field that gets one value only. Else the same."""
        code = code.origin
        value: Code | None = None
        if not steps:
            return code
        if module := code.required_module:
            file = self.module_file(module)
            value = file.result if file else None
        elif code.called_name == "setmetatable" and code.arguments:
            value = code.arguments[0]
        elif code.kind == "name" and not code.variable:
            writes = [each for each in self.writes_of(code.text) if each.kind == "name"]
            value = writes[0].assigned_value if len(writes) == 1 else None
        elif code.kind in ("field", "index") and code.key:
            value = self._field_value(self.value_of(code.at(code.node.owner), steps - 1), code.key, steps - 1)
        return self.value_of(value, steps - 1) if value else code

    def _field_value(self, table: Code, key: str, steps: int) -> Code | None:
        if table.kind != "table":
            return None
        items = (item for item in table.each(table.node.items) if item.kind in ("named", "keyed"))
        values: list[Code | None] = [item.at(item.node.value) for item in items if item.key == key]
        for write in (write for write in self.writes_of(key) if write.kind != "name"):
            # A write to a table that can't be told may be one to this table.
            is_own = self.value_of(write.at(write.node.owner), steps) == table
            values.append(write.assigned_value if is_own else None)
        return values[0] if len(values) == 1 else None

    def function_of(self, code: Code) -> Function | None:
        """The named function whose own body holds a piece of code."""
        node = code.function_around
        return self._by_code.get(code.at(node)) if node else None

    def resolve(self, code: Code) -> Function | None:
        """The function that an expression, or a method call, names. None if that can't be told."""
        code = self.value_of(code) if code.origin.required_module else code.origin
        if code.kind == "function":
            return self._by_code.get(code)
        if code.kind == "name":
            named = [each for each in self._by_name.get(code.text, ()) if not each.owner]
            # A local may be declared first and defined later.
            found = [each for each in named if each.code.file is code.file] if code.variable else named
        elif code.kind in ("field", "index", "method") and code.key in self._by_name:
            found = self._members(code.at(code.node.owner), code.key or "")
            if not found and code.kind == "method" and code.key not in _STANDARD_METHODS:
                # An object's class can seldom be told, but a method's name seldom belongs to two.
                found = [each for each in self._by_name[code.key or ""] if each.has_self]
        else:
            return None
        return found[0] if len(found) == 1 else None

    def _members(self, owner: Code, key: str) -> list[Function]:
        named = self._by_name[key]
        if module := owner.origin.required_module:
            # A module may give its local functions in a table, so any function of that name counts.
            return [each for each in named if each.code.file is self.module_file(module)]
        if owner.text == "self":
            return [each for each in named if each.owner == "PLUGIN" or (each.owner and each.code.file is owner.file)]
        candidates = (each for each in named if each.code.file is owner.file or not owner.variable)
        return [each for each in candidates if each.owner in (owner.text, "{}")]

    def called_function(self, call: Code) -> Function | None:
        """The plugin's function that a call or a method call goes to."""
        return self.resolve(call if call.kind == "method" else call.at(call.node.callee))

    def callers(self, function: Function) -> list[Code]:
        """The calls of one of the plugin's functions."""
        return self._callers.get(function, [])

    @cached_property
    def _callers(self) -> Mapping[Function, list[Code]]:
        found = defaultdict(list)
        for call in self.find("call", "method"):
            if function := self.called_function(call):
                found[function].append(call)
        return found

    @cached_property
    def _writes(self) -> Mapping[str, list[Code]]:
        found = defaultdict(list)
        for statement in self.find("assign", "namedfunction"):
            targets = statement.node.targets if statement.kind == "assign" else [statement.node.target]
            for target in (target for target in statement.each(targets) if not target.variable):
                found[target.text if target.kind == "name" else target.key or ""].append(target)
        return dict(found)

    @cached_property
    def _by_code(self) -> Mapping[Code, Function]:
        return {function.code: function for function in self.functions}

    @cached_property
    def _by_name(self) -> Mapping[str, list[Function]]:
        found = defaultdict(list)
        for function in self.functions:
            found[function.name].append(function)
        return dict(found)
