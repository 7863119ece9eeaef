"""Change Lua source token by token, so that every token stays on its line."""

from .syntax.tree import Node, Tree


def with_own_names(code: str) -> str:
    """In code that we add, `$` stands for a prefix that no author uses."""
    return code.replace("$", "_vfox_")


class TokenEdits:
    """The text of each token of a tree. Edits that are made in the order of `tree.nodes` nest."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.texts = list(tree.tokens.texts)

    def before(self, index: int, code: str) -> None:
        """Put our code before a token."""
        self.texts[index] = f" {with_own_names(code)}{self.texts[index]}"

    def after(self, index: int, code: str) -> None:
        """Put our code after a token."""
        self.texts[index] += with_own_names(code)

    def wrap(self, node: Node, opening: str, closing: str = ")") -> None:
        """Put our code around a node. `closing` is taken as it is, since it may hold the author's text."""
        self.before(node.first, opening)
        self.texts[node.last] += closing

    def render(self) -> str:
        """The edited source, with one character for each byte."""
        return self.tree.tokens.render(self.texts)
