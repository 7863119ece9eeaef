"""What is known of a command from its line, and the result that is made up for one that is not run."""

import os
import re
from collections.abc import Callable

from ..system.programs.commands import CommandResult
from .shells import simple_commands
from .trial import Guess

# What a made-up file holds, and what a command prints for a hook whose result the rest of a life builds on.
# Nothing real is named so.
MADE_UP_NAME = "made-up-output"

_CHANGES_THE_REQUEST = re.compile(
    r"-[a-zA-Z]*[HXdFunK]$|--(header|request|data|json|form|user|netrc|config|post|method)"
)
_ECHO = re.compile(r"""(?:&&|\bthen)\s*echo\s+["']?([\w.-]+)""")
_WILDCARD_NAME = re.compile(r"[\w.-]*\*[\w.*-]*")
_LOOKS_FOR_PROGRAM = re.compile(r"\s*(which|where|command -v|type|hash)\s")
_PRINTS_A_PATH = re.compile(r"\s*(find|pwd|mktemp|realpath|readlink|which|where|command -v|ls -d)\b")
_HASHES = re.compile(r"(?i)\b(sha\d+sum|shasum|md5(sum)?|sha\d+ -q|openssl (dgst|sha\d+)|hashfile|Get-FileHash)\b")
_MAKES_FOLDER = re.compile(r"(?i)\b(mkdir|md|New-Item)\b")
# Each is one command. It may have an ending that hides a failure, such as `|| true`.
_ALONE = r"\s*({})\s[^;|&\n]*(2>&1\s*)?(\|\|\s*(true|:|exit( /b)? 0)\s*)?"
_PRINTS_NOTHING = re.compile(
    _ALONE.format(r"mkdir|rm|rmdir|chmod|chown|xattr|mv|cp|ln|touch|tar -?[a-su-z]*x[a-su-z]*")
)
_LEAVES_NO_FILE = re.compile(_ALONE.format("mkdir|rm|rmdir|chmod|chown|xattr|which|where|command -v|type|hash"))
_PATH = r"""(?P<path>(?:"[^"$`]*"|'[^']*'|[^\s"'$`*;&|])+)"""
_QUOTED = re.compile(r"""["]([^"]*)["]|'([^']*)'""")
_QUIET = r"(\s+[12]?>\s*(/dev/null|nul|&1))*"
_FILE_TEST = re.compile(
    rf"(?i)\s*((if\s+)?(test|\[\[?)\s+(?P<negation>!\s+)?-[defrsx]|if\s+(?P<not>not\s+)?exist)\s+{_PATH}(\s+\]\]?)?{_QUIET}"
    r"""(\s*(&&|;\s*then|\(?)\s*echo\s+["']?(?P<yes>\w+)["']?\)?)?"""
    r"""(\s*(\|\||;?\s*else\s*\(?)\s*echo\s+["']?(?P<no>\w+)["']?\)?)?(\s*;\s*fi)?\s*"""
)


def fetched_urls(line: str) -> list[str]:
    """Those that curl or wget gets with no credentials and no data."""
    commands = simple_commands(line, "sh") if "://" in line else ()
    downloaders = (each for each in commands if each.program in ("curl", "wget"))
    plain = (each for each in downloaders if not any(map(_CHANGES_THE_REQUEST.match, each.words)))
    return [word for each in plain for word in each.words if re.fullmatch(r"https?://[^\s$]+", word)]


def only_looks_for_a_program(line: str) -> bool:
    """Whether it is like `command -v curl`."""
    return bool(_LOOKS_FOR_PROGRAM.match(line))


def prints_nothing(line: str) -> bool:
    """Whether silence is its real output."""
    return bool(_PRINTS_NOTHING.fullmatch(line))


def may_make_files(line: str) -> bool:
    """Whether a file might exist after it that did not before."""
    return not _LEAVES_NO_FILE.fullmatch(line)


def makes_a_folder(line: str) -> bool:
    """Whether it has a command for that."""
    return bool(_MAKES_FOLDER.search(line))


def made_folders(line: str) -> list[str]:
    """The absolute paths that it gives to `mkdir`."""
    makers = (each for each in simple_commands(line, "sh") if each.program == "mkdir") if "mkdir" in line else ()
    return [os.path.normpath(word) for each in makers for word in each.words[1:] if os.path.isabs(word)]


def hashes_a_file(line: str) -> bool:
    """Whether it prints a digest."""
    return bool(_HASHES.search(line))


def file_test_result(line: str, exists: Callable[[str], bool]) -> CommandResult | None:
    """The result of a line that only tests for a file, such as `test -f x && echo yes`. None for any other."""
    test = _FILE_TEST.fullmatch(line)
    if not test:
        return None
    holds = exists(_QUOTED.sub(r"\1\2", test["path"])) != bool(test["negation"] or test["not"])
    word = test["yes" if holds else "no"]
    is_if = line.lstrip().lower().startswith("if")
    return CommandResult(0 if holds or word or is_if else 1, f"{word}\n" if word else "")


def made_up_result(line: str, guess: Guess, folder: str, name: str, expected: str | None) -> CommandResult:
    """What it prints is like `name`, like a path in `folder`, or what the source has `expected` of it."""
    if guess.commands == "failing":
        return CommandResult(1)
    if guess.digest and hashes_a_file(line):
        is_cut = re.search(r"\|\s*(cut|awk)\b|\.Hash\b|-q\b", line)
        return CommandResult(0, f"{guess.digest}\n" if is_cut else f"{guess.digest}  {name}\n")
    if echoed := _ECHO.search(line):
        return CommandResult(0, "" if guess.commands == "silent" else echoed[1] + "\n")
    if guess.commands == "silent" or prints_nothing(line):
        return CommandResult()
    if expected:
        return CommandResult(0, f"{folder}{expected}\n" if expected.startswith("/") else f"{expected}\n")
    if wildcard := _WILDCARD_NAME.search(line):
        name = wildcard[0].replace("*", name)
    return CommandResult(0, f"{folder}/{name}\n" if _PRINTS_A_PATH.match(line) else f"{name}\n")
