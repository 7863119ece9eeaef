"""The rule `impossible-platform`."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches

from ...model.platform import ARCHITECTURES, SYSTEMS
from ...model.platform_words import ARCHITECTURE_WORDS, SYSTEM_WORDS
from ...observe import Place
from ..code.expressions import Code
from ..code.fallbacks import can_do_without, constant_default
from ..code.platform_tests import PlatformTest, platform_tests
from ..evidence import Evidence, Problem
from ..rule import FAILURES, rule

# Each name that the hosts give, and the other names that people know for the same.
_Names = Mapping[str, tuple[str, ...]]
_SYSTEM_NAMES = {system: SYSTEM_WORDS[system] for system in ("linux", "darwin", "windows")}
# As the variable OS has it.
_SYSTEM_NAMES["windows"] += ("windows_nt",)
_PROCESSOR_NAMES = {arch: ARCHITECTURE_WORDS[arch] for arch in ("amd64", "arm64")}
# mise has no release for 32-bit Intel.
_ONLY_ON_VFOX = {"386": ARCHITECTURE_WORDS["386"]}


@rule(
    "impossible-platform",
    "error",
    why="The host never gives this name, so the platform takes another's branch.",
    fix="Use the host's names, in lower case: linux, darwin and windows; amd64 and arm64.",
    wrong="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            local folder = RUNTIME.osType == "Windows" and ctx.path or ctx.path .. "/bin"
            return { { key = "PATH", value = folder } }
        end
    """,
    right="""
        -- hooks/env_keys.lua
        function PLUGIN:EnvKeys(ctx)
            local folder = RUNTIME.osType == "windows" and ctx.path or ctx.path .. "/bin"
            return { { key = "PATH", value = folder } }
        end
    """,
    reads=("install",),
    replaces=FAILURES,
)
def find(evidence: Evidence) -> Iterator[Problem]:
    """`osType` or `archType` is compared with a name that it never has, such as `Windows`, `macos` or `x86_64`.

    The value is followed through variables, fields and functions, and into the keys of a table. A test does no harm,
    and is not reported, if the right name leads to the same branch.
    """
    processors = _PROCESSOR_NAMES | (_ONLY_ON_VFOX if evidence.host.name == "vfox" else {})
    for field, names, other_field in (
        ("osType", _SYSTEM_NAMES, ("archType", processors)),
        ("archType", processors, ("osType", _SYSTEM_NAMES)),
    ):
        yield from list(_problems(evidence, field, names, other_field)) or _refused_by_name(evidence, field, names)


def _refused_by_name(evidence: Evidence, field: str, names: _Names) -> Iterator[Problem]:
    """Where the value can't be followed: each platform with a name is refused, and the source has only another."""
    record, program = evidence.record, evidence.program
    # A name in a message is tested against nothing.
    texts = [(each.string, each) for each in program.find("string") if not each.is_in_call_of("error", "print")]
    keys = list(program.find("named"))
    tables_of_platforms = {each.parent for each in keys if each.key in names}
    texts += [(each.key, each) for each in keys if each.parent in tables_of_platforms]
    for name, others in names.items():
        platforms = [platform for platform in record.platforms if name in platform]
        is_refused = bool(platforms) and all(record.support(platform) == "refused" for platform in platforms)
        if is_refused and not any(name in file.source.words for file in program.files):
            wrong = [(text, code) for text, code in texts if (text or "").lower() in (name, *others)]
            yield from (Problem(f"{field} is never `{text}`; it is `{name}`", code) for text, code in wrong[:1])


def _problems(evidence: Evidence, field: str, names: _Names, other_field: tuple[str, _Names]) -> Iterator[Problem]:
    tests = platform_tests(evidence.program, field)
    reported: set[Place] = set()
    for test in tests:
        meant = _meant_name(test, names)
        if test.code.place in reported:
            continue
        right_tests = [each.code for each in tests if each.name == meant and _may_meet(each, test, other_field[1])]
        if meant and not _is_harmless(test, meant, right_tests):
            reported.add(test.code.place)
            yield Problem(f"{field} is never `{test.name}`; it is `{meant}`", test.code)
        elif test.name in other_field[1] and test.code.parent.kind == "binary":
            yield Problem(f"{field} is never `{test.name}`", test.code, fix=f"Compare `RUNTIME.{other_field[0]}`.")


def _may_meet(right: PlatformTest, wrong: PlatformTest, other_names: _Names) -> bool:
    """`darwin-arm64` does not make up for `linux-aarch64`."""
    halves = {right.other_half, wrong.other_half}
    return len(halves) == 1 or not halves <= other_names.keys()


def _meant_name(test: PlatformTest, names: _Names) -> str | None:
    """The host's name for a wrong or misspelt one."""
    # A search for `win` or `64` finds a part of the right name.
    if test.name in (*SYSTEMS, *ARCHITECTURES) or (test.is_search and any(test.name in right for right in names)):
        return None
    name = test.name.lower()
    known = (right for right, others in names.items() if name in (right, *others))
    is_misspelt = name.isalpha() and not test.is_search
    return next(known, None) or next(iter(get_close_matches(name, names, cutoff=0.8) if is_misspelt else ()), None)


def _is_harmless(platform_test: PlatformTest, meant: str, right_tests: list[Code]) -> bool:
    """Whether the platform that is meant is looked after all the same."""
    test, lookup = platform_test.code, platform_test.lookup
    neighbours = [
        each for each in right_tests if (each.file, each.function_around) == (test.file, test.function_around)
    ]
    if test.parent.kind == "table":
        # A table that only corrects other spellings needs no key for the right one, if a miss is let through.
        only_corrects = (
            lookup is not None and test.at(test.node.value).string == meant and _passes_a_miss(lookup, meant)
        )
        return only_corrects or any(each.parent == test.parent or each.parent.kind != "table" for each in neighbours)
    branch = _branch(test)
    is_put_in_lower_case = bool(branch and "=" in branch.tokens[:2] and "lower" in branch.tokens)
    leads_to_right_name = is_put_in_lower_case or any(token.strip("\"'") == meant for token in test.statement.tokens)
    if leads_to_right_name or _has_other_way(test):
        return True
    if not branch:
        return bool(neighbours)
    else_block = test.statement.node.else_block
    is_like_else = else_block is not None and test.at(else_block).text == branch.text
    return is_like_else or any(_makes_up_for(other, branch) for other in neighbours)


def _passes_a_miss(lookup: Code, meant: str) -> bool:
    # Only the first of two lookups, as in `if names[cpu] then cpu = names[cpu] end`, can miss.
    if any(lookup.text in condition.text for condition in lookup.earlier_conditions):
        return True
    default = constant_default(lookup)
    return default.origin.string == meant if default else can_do_without(lookup)


def _makes_up_for(right_test: Code, dead_branch: Code) -> bool:
    """Whether a test for the right name is in the same `if`, does the same, or ends the function."""
    branch = _branch(right_test)
    if not branch or branch.parent == dead_branch.parent:
        return True
    return branch.text == dead_branch.text or not {"return", "error"}.isdisjoint(branch.tokens)


def _branch(test: Code) -> Code | None:
    """The block that a test decides on, if it is in a condition of an `if`."""
    statement = test.statement
    pairs = zip(statement.node.conditions, statement.node.blocks, strict=True) if statement.kind == "if" else ()
    return next((test.at(block) for condition, block in pairs if test.at(condition).holds(test.node)), None)


def _has_other_way(test: Code) -> bool:
    """Whether it is followed or preceded by another kind of test, as in `... or package.config:sub(1, 1) == "\\"`."""
    chain = test.parent
    while chain.kind == "paren" or chain.parent.operator == "or":
        chain = chain.parent
    return chain.operator == "or" and not {"getenv", "config", "find", "match"}.isdisjoint(chain.tokens)
