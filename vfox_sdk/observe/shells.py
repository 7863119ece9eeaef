"""Split a command line into words as sh, cmd.exe and PowerShell do, and into those of each shell that it starts."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

Shell = Literal["sh", "cmd", "powershell"]

_DEEPEST = 6
_HERE_DOCUMENT = re.compile(r"""<<-?\s*(['"]?)(\w+)\1([^\n]*)(\n.*?)\n\s*\2[ \t]*(?=\n|$)""", re.DOTALL)
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\d|[A-Za-z_]\w*))")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_SH_KEYWORDS = ("if", "then", "elif", "else", "while", "until", "do", "!", "{")
# What takes a script for sh after `-c`.
_SH = re.compile(r"(ba|z|da|k)?sh|\$shell|\$\{shell\b.*")
_INNER_CMD = re.compile(r"""(?is)\s*"?(?:%ComSpec%|(?:[^\s"]*\\)?cmd(?:\.exe)?)"?\s+(?:/[^ck]\S*\s+)*/[ck]\s*(.*)""")


class SimpleCommand(NamedTuple):
    """One program and its arguments, without their quotes. A redirection is a word of its own."""

    shell: Shell
    words: list[str]
    # How many shells stand between it and the one that got the line.
    depth: int

    @property
    def program(self) -> str:
        """The first word in lower case, without a folder and `.exe`."""
        return _program(self.words[0])

    @property
    def starts_sh(self) -> bool:
        """Whether the program is sh or a shell like it."""
        return _SH.fullmatch(self.program) is not None


def _program(word: str) -> str:
    return re.split(r"[/\\]", word.lower().lstrip("@("))[-1].removesuffix(".exe")


def simple_commands(line: str, shell: Shell) -> list[SimpleCommand]:
    """All the commands of a line. One that starts another shell is followed by the commands of its script."""
    if shell == "cmd":
        # cmd.exe drops a pair of quotes around the whole line.
        return list(_cmd_commands(_without_outer_quotes(line) if line.startswith('""') else line, 0))
    return list(_script_commands(line, shell, {}, 0))


def _with_inner_script(command: SimpleCommand) -> Iterator[SimpleCommand]:
    """A shell that joins its arguments into a script is given without them, since their split does not matter."""
    words, depth = command.words, command.depth + 1
    if depth > _DEEPEST:
        yield command
        return
    if command.shell == "sh" and command.program == "eval":
        yield from _script_commands(" ".join(words[1:]), "sh", {}, depth)
        return
    # The shell may follow a word such as `env` or `sudo`.
    for position, program in enumerate(map(_program, words)):
        rest = words[position + 1 :]
        if _SH.fullmatch(program) or (program, position) == ("su", 0):
            yield command
            if script := _words_after(rest, r"-[a-z]*c[a-z]*"):
                arguments = {str(number): word for number, word in enumerate(script[1:])}
                yield from _script_commands(script[0], "sh", arguments, depth)
            return
        if program in ("powershell", "pwsh"):
            is_bare_script = bool(rest) and not rest[0].startswith("-") and not rest[0].lower().endswith(".ps1")
            script = rest if is_bare_script else _words_after(rest, "(?i)-c(ommand)?")
            yield command._replace(words=words[: len(words) - len(script)])
            yield from _script_commands(" ".join(script), "powershell", {}, depth)
            return
    yield command


def _words_after(words: list[str], option: str) -> list[str]:
    return next((words[place + 1 :] for place, word in enumerate(words) if re.fullmatch(option, word)), [])


# cmd.exe


def _cmd_commands(line: str, depth: int) -> Iterator[SimpleCommand]:
    for part in re.findall(r'(?:"[^"]*"?|\^.|>&|[^"&|\n])+', line, re.DOTALL):
        if (inner := _INNER_CMD.fullmatch(part)) and depth < _DEEPEST:
            script = inner[1].strip()
            starts_with_program = re.match(r'"[A-Za-z:]*[/\\][^"]*"(\s[^"]*)?$', script)
            yield from _cmd_commands(script if starts_with_program else _without_outer_quotes(script), depth + 1)
            continue
        # PowerShell takes `\"` for a quote that is part of its script.
        text = part.replace('\\"', "\0") if re.search("(?i)powershell|pwsh|sh -", part) else part
        words = re.findall(r'[<>]+|(?:"[^"]*"?|\^.|[^\s"<>])+', text, re.DOTALL)
        if words:
            plain = [word.replace('"', "").replace("\0", '"') for word in words]
            yield from _with_inner_script(SimpleCommand("cmd", plain, depth))


def _without_outer_quotes(line: str) -> str:
    before, quote, after = line[1:].rpartition('"')
    return before + after if line.startswith('"') and quote else line


# sh and PowerShell, which quote alike but for the escape character


def _script_commands(script: str, shell: Shell, variables: Mapping[str, str], depth: int) -> Iterator[SimpleCommand]:
    reader = _ScriptReader(_HERE_DOCUMENT.sub(_without_data, script), shell, dict(variables))
    for words in reader.read():
        yield from _with_inner_script(SimpleCommand(shell, words, depth))


def _without_data(here_document: re.Match[str]) -> str:
    """The rest of its first line. The text is data, unless a shell gets it as its script."""
    is_script = re.search(r"\b(ba|z)?sh( +-\w+)* *$", here_document.string[: here_document.start()])
    return here_document[3] + (here_document[4] if is_script else "")


class _ScriptReader:
    """Reads a script once, from left to right. `$(...)` gives commands of its own, and stands for one word."""

    def __init__(self, script: str, shell: Shell, variables: dict[str, str]) -> None:
        self._script, self._variables = script, variables
        self._is_sh = shell == "sh"
        self._escape = "\\" if self._is_sh else "`"
        self._at = 0
        self._commands: list[list[str]] = []

    def read(self) -> list[list[str]]:
        self._read_commands(closer="", nesting=0)
        return self._commands

    def _read_commands(self, closer: str, nesting: int) -> None:
        words: list[str] = [""]
        while self._at < len(self._script):
            char = self._take()
            if char == closer:
                break
            if char in ";&|\n()":
                self._end_command(words)
                words = [""]
            elif char.isspace():
                words.append("")
            elif char in "<>":
                words += [char, ""]
            elif char == "#" and not words[-1]:
                self._take_until("\n")
                self._end_command(words)
                words = [""]
            elif char == "'":
                words[-1] += self._take_until("'")
            elif char == '"':
                words[-1] += self._read_double_quoted(nesting)
            else:
                text, is_variable = self._read_piece(char, nesting)
                # sh splits the value of a variable that has no quotes, except in an assignment.
                is_split = is_variable and not _ASSIGNMENT.fullmatch(words[-1])
                first, *others = text.split(" ") if is_split else [text]
                words[-1:] = [words[-1] + first, *others]
        self._end_command(words)

    def _read_double_quoted(self, nesting: int) -> str:
        text = ""
        while self._at < len(self._script) and (char := self._take()) != '"':
            is_plain_backslash = char == "\\" and self._script[self._at : self._at + 1] not in '"$`\\'
            text += char if is_plain_backslash else self._read_piece(char, nesting)[0]
        return text

    def _read_piece(self, char: str, nesting: int) -> tuple[str, bool]:
        """What a character and all that belongs to it stand for, and whether that is the value of a variable."""
        if char == self._escape:
            return self._take().replace("\n", ""), False
        if nesting < _DEEPEST and (char == "`" or self._script.startswith("$(", self._at - 1)):
            if char == "$":
                self._take()
            self._read_commands("`" if char == "`" else ")", nesting + 1)
            return "output", False
        variable = _VARIABLE.match(self._script, self._at - 1) if self._is_sh and char == "$" else None
        if variable and (name := variable[1] or variable[2]) in self._variables:
            self._at = variable.end()
            return self._variables[name], True
        return char, False

    def _end_command(self, words: list[str]) -> None:
        words = [word for word in words if word]
        while words and words[0] in _SH_KEYWORDS:
            del words[0]
        if words:
            self._commands.append(words)
        if self._is_sh and words[:1] == ["export"]:
            words = words[1:]
        if len(words) == 1 and (assignment := _ASSIGNMENT.fullmatch(words[0])):
            self._variables[assignment[1]] = assignment[2]

    def _take(self) -> str:
        self._at += 1
        return self._script[self._at - 1 : self._at]

    def _take_until(self, end: str) -> str:
        start, found = self._at, self._script.find(end, self._at)
        stop = len(self._script) if found < 0 else found
        self._at = stop + 1
        return self._script[start:stop]
