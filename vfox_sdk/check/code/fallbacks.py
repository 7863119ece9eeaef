"""What the code does where a value that it reads is nil."""

from .expressions import Code


def has_fallback(code: Code) -> bool:
    """Whether it is one of several in a chain of `or` that are read from somewhere."""
    while code.parent.kind == "paren" or code.parent.operator == "and" or code.parent.kind in ("field", "index"):
        code = code.parent
    other = code.other_operand if code.parent.operator == "or" else None
    return other is not None and not _is_constant(other) and other.called_name != "error"


def constant_default(code: Code) -> Code | None:
    """The `"none"` of `value or "none"`."""
    return code.other_operand if code.parent.operator == "or" and _is_constant(code.other_operand) else None


def is_unused(code: Code) -> bool:
    """Whether it goes into a local that nothing reads."""
    return _uses_of_its_local(code) == []


def is_tested_first(code: Code) -> bool:
    """Whether it is guarded, or goes into a local whose first use is a test."""
    first_use = _first_use(code)
    return code.is_guarded or first_use.is_only_looked_at


def can_do_without(code: Code) -> bool:
    """Whether the code has something else to use in its place."""
    test = _first_use(code)
    if has_fallback(test):
        return True
    if test.statement.kind != "if" or _raises(test.statement):
        return False
    # An `if` that only gives a variable another value leaves it with one either way.
    statements = test.statement.node.blocks[0].statements
    only_replaces = all(each.kind == "assign" and each.targets[0].kind == "name" for each in statements)
    return only_replaces or bool(test.statement.node.else_block)


def _raises(test: Code) -> bool:
    """Whether a branch of an `if` starts with an `error`."""
    branches = test.each([*test.node.blocks, *filter(None, [test.node.else_block])])
    return any(branch.text.startswith("error(") for branch in branches)


def _is_constant(code: Code) -> bool:
    return code.origin.kind in ("string", "number") or code.text == "{}" or code.full_name.startswith("PLUGIN.")


def _first_use(code: Code) -> Code:
    """The first read of the local that it goes into, or else itself."""
    uses = _uses_of_its_local(code)
    return uses[0] if uses else code


def _uses_of_its_local(code: Code) -> list[Code] | None:
    """None if it goes into no local."""
    declared = code.each(code.statement.node.targets) if code.statement.kind == "local" else []
    variable = next((each.variable for each in declared if each.variable and each.variable.value is code.node), None)
    return code.each(variable.reads) if variable else None
