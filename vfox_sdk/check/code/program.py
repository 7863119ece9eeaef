"""The files that a host loads, taken together: their functions, and who calls each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from ...hosts import Host
from ...observe.sources import Sources
from .expressions import Code, File
from .scopes import is_method_name


class Function(NamedTuple):
    """A function that has a name."""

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
    def returns(self) -> list[Code]:
        """Its own `return` statements."""
        return [each for each in self.code.file.find("return") if each.function_around is self.code.node]


class CallSite(NamedTuple):
    """A call of one of the plugin's functions, with a method's owner as its first argument."""

    call: Code
    arguments: list[Code]


def functions_in(file: File) -> Iterator[Function]:
    """The named functions of a file."""
    for function in file.find("function"):
        holder = function.parent
        if holder.kind in ("localfunction", "namedfunction"):
            target, definition = holder.at(holder.node.target), holder
        elif holder.kind == "named":
            yield Function(holder.key or "", function, holder, "{}", has_self=False)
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

    def find(self, *kinds: str, mentioning: tuple[str, ...] = ()) -> Iterator[Code]:
        """The pieces of these kinds. With `mentioning`, only from the files that have one of those names."""
        for file in self.files:
            if not mentioning or file.mentions(*mentioning):
                yield from file.find(*kinds)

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
    def functions(self) -> list[Function]:
        """The functions that have a name."""
        return [function for file in self.files for function in functions_in(file)]

    @cached_property
    def plugin_functions(self) -> list[Function]:
        """The functions that are stored in `PLUGIN`, hooks or not."""
        return [function for function in self.functions if function.owner == "PLUGIN"]

    def hook_around(self, code: Code) -> str | None:
        """The hook whose definition holds a piece of code."""
        hooks = (each for each in self.plugin_functions if each.name in self.host.hooks)
        return next(
            (each.name for each in hooks if each.code.file is code.file and each.definition.holds(code.node)), None
        )

    def function_of(self, code: Code) -> Function | None:
        """The named function whose own body holds a piece of code."""
        node = code.function_around
        return self._by_code.get(code.at(node)) if node else None

    def resolve(self, code: Code) -> Function | None:
        """The function that an expression, or a method call, names. None if that can't be told."""
        code = code.origin
        if code.kind == "function":
            return self._by_code.get(code)
        if code.kind == "name":
            named = [each for each in self._by_name.get(code.text, ()) if not each.owner]
            # A local may be declared first and defined later.
            found = [each for each in named if each.code.file is code.file] if code.variable else named
        elif code.kind in ("field", "index", "method") and code.key in self._by_name:
            found = self._members(code.at(code.node.owner), code.key or "")
        else:
            return None
        return found[0] if len(found) == 1 else None

    def _members(self, owner: Code, key: str) -> list[Function]:
        named = self._by_name[key]
        if module := owner.origin.required_module:
            # A module may give its local functions in a table, so any function of that name counts.
            file_name = self.sources.module_file(self.host, module)
            return [each for each in named if each.code.file.name == file_name]
        if owner.text == "self":
            return [each for each in named if each.owner == "PLUGIN" or (each.owner and each.code.file is owner.file)]
        candidates = (each for each in named if each.code.file is owner.file or not owner.variable)
        return [each for each in candidates if each.owner in (owner.text, "{}")]

    def call_site(self, call: Code) -> tuple[Function, CallSite] | None:
        """The plugin's function that a call or a method call goes to."""
        function = self.resolve(call if call.kind == "method" else call.at(call.node.callee))
        arguments = call.each(call.node.children if call.kind == "method" else call.node.arguments)
        return (function, CallSite(call, arguments)) if function else None

    def callers(self, function: Function) -> list[CallSite]:
        """The calls of one of the plugin's functions."""
        return self._callers.get(function, [])

    @cached_property
    def _callers(self) -> Mapping[Function, list[CallSite]]:
        found = defaultdict(list)
        for function, site in filter(None, map(self.call_site, self.find("call", "method"))):
            found[function].append(site)
        return found

    @cached_property
    def _by_code(self) -> Mapping[Code, Function]:
        return {function.code: function for function in self.functions}

    @cached_property
    def _by_name(self) -> Mapping[str, list[Function]]:
        found = defaultdict(list)
        for function in self.functions:
            found[function.name].append(function)
        return dict(found)
