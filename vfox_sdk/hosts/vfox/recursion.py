"""Tell from the source alone which functions may be part of a recursion.

Each cycle of calls needs only one function that counts the depth. Most functions that run in loops call nothing but
the library and functions like themselves, and can go without. Calls are known by their last name alone.
"""

from ...lua.syntax.tree import Node, Tree

# No recursion runs through these, unless by a metamethod. `pcall` and `sort` are not here, since they call back.
_HARMLESS_LIBRARY_NAMES = frozenset(
    """
    assert collectgarbage error getfenv getmetatable ipairs loadfile loadstring newproxy next pairs print printTable
    rawequal rawget rawset require select setfenv setmetatable tonumber tostring type unpack loadlib seeall
    byte char dump find format gfind gmatch len lower match rep reverse sub upper
    concat getn insert maxn remove
    abs acos asin atan atan2 ceil cos cosh deg exp floor fmod frexp ldexp log log10 max min mod modf pow rad random
    randomseed sin sinh sqrt tan tanh
    clock date difftime execute exit getenv rename setenv setlocale time tmpname
    close flush input lines open output popen read seek setvbuf tmpfile write
    create running status wrap yield
    getinfo getlocal getupvalue setlocal setupvalue traceback
    decode encode parse attr eq first html last text copy move symlink decompress
    contains fields has_prefix has_suffix join split trim trim_prefix trim_space trim_suffix
    """.split()
)


def function_name(tree: Tree, function: Node) -> str:
    """The `f` of `function t.f()` or `f = function()`, or nothing."""
    texts, before = tree.tokens.texts, function.first - 1
    if texts[function.first] == "(":
        return texts[before]
    is_assigned = texts[before] == "=" and tree.tokens.kinds[before - 1] == "<name>"
    return texts[before - 1] if is_assigned else ""


class RecursionFinder:
    """Must be shown each call and each function, in the order of `tree.nodes`."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._harmless_names = set(_HARMLESS_LIBRARY_NAMES)
        # The first token of the latest call by any other name.
        self._last_risky_call = -1

    def note_call(self, call: Node) -> None:
        """Take a `call` or a `method` into account."""
        name = self._tree.called_name(call)
        replaces_by_text = name == "gsub" and bool(call.arguments) and call.arguments[-1].kind == "string"
        if name not in self._harmless_names and not replaces_by_text:
            self._last_risky_call = call.first

    def may_recurse(self, function: Node) -> bool:
        """Whether a function has to count the depth. If not, later calls by its name are harmless."""
        name = function_name(self._tree, function)
        # A call by a harmless name is not noted, and a metamethod needs no call.
        is_called_unseen = name in self._harmless_names or name.startswith("__")
        if is_called_unseen or self._last_risky_call >= function.first:
            return True
        if name:
            self._harmless_names.add(name)
        return False
