"""Show an author why a call failed: its last requests and commands, then the failing line with its source."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..lua.syntax.parser import read_source
from ..model.errors import LuaError, VfoxSdkError
from ..model.secrets import redact
from ..model.text import StrPath, for_system, printable, to_text

_TRACEBACK = "\nstack traceback:"
_LONGEST_SOURCE = 160
# What `vfox.test` writes between the test's line and the error of the plugin's code.
_HOOK_PREFIX = re.compile(r"(load plugin|[A-Z][a-z]+([A-Z][a-z]+)*): ")


class Place(NamedTuple):
    """A line of a plugin or of its tests. `file` is relative to the plugin."""

    file: str
    line: int
    source: str


class Cause(NamedTuple):
    """The heart of an error: where it was first raised, and its words without the places that passed it on."""

    place: Place | None
    words: str


def as_lua_sees(path: str) -> str:
    """A path of this system as it stands in Lua's messages and in our reports, whatever the locale."""
    return to_text(os.fsencode(path))


def _folder_pattern(directory: str) -> str:
    separator = r"[/\\]" if os.name == "nt" else "/"
    return re.escape(as_lua_sees(directory).rstrip(os.sep)) + separator


def with_relative_paths(text: str, directory: str) -> str:
    """Cut the plugin's folder off each path in a message. A path in quotes is a value, and stays."""
    path = re.compile(rf'(?<![\w/\\."]){_folder_pattern(directory)}([^\s:]+)')
    return path.sub(lambda found: found[1].replace(os.sep, "/"), text)


def split_traceback(message: str) -> tuple[str, list[str]]:
    """A message without its tracebacks, and the frames of the innermost one."""
    words, _, tracebacks = message.partition(_TRACEBACK)
    frames = tracebacks.partition(_TRACEBACK)[0].splitlines()
    return words, [frame.strip() for frame in frames if frame.startswith("\t")]


def find_cause(message: str, directory: str, mask: Callable[[str], str] = redact) -> Cause:
    """The cause of an error whose message, traceback included, has absolute paths."""
    words, frames = split_traceback(message)
    folder = _folder_pattern(directory)
    mention = re.compile(rf"{folder}((?:(?!{folder}).)*?\.lua)(?::| line:)(\d+)(?:: )?")
    # Each caller puts its own place in front, so the last one on the first line is the innermost.
    mentions = list(mention.finditer(words.partition("\n")[0]))[::-1]
    if mentions:
        words = words[mentions[0].end() :]
    in_frames = [found for frame in frames if (found := mention.match(frame))]
    # An error that the plugin raised without a place has one in its traceback.
    if hook := _HOOK_PREFIX.match(words):
        words = words[hook.end() :]
    candidates = [*in_frames, *mentions] if hook else [*mentions, *in_frames]
    places = (_read_place(directory, found[1], int(found[2]), mask) for found in candidates)
    return Cause(next(filter(None, places), None), with_relative_paths(words, directory))


def _read_place(directory: str, file: str, line: int, mask: Callable[[str], str]) -> Place | None:
    with suppress(OSError, ValueError):
        lines = read_source(os.path.join(directory, for_system(file))).splitlines()
        source = mask(to_text(lines[line - 1]).strip()) if 0 < line <= len(lines) else ""
        if len(source) > _LONGEST_SOURCE:
            source = source[:_LONGEST_SOURCE] + " ..."
        return Place(os.path.normpath(file).replace(os.sep, "/"), line, source)
    return None


def explanation_lines(
    activity: Sequence[str], place: Place | None, frames: Sequence[str] = (), highlight: Callable[[str], str] = str
) -> list[str]:
    """The indented lines that follow an error's message."""
    lines = []
    if activity:
        has_commands = any(line.startswith("$ ") for line in activity)
        lines.append("  last requests and commands:" if has_commands else "  last requests:")
        lines += [f"    {printable(line)}" for line in activity]
    if place and place.source:
        lines.append(f"  {printable(place.file)}:{place.line}: {highlight(printable(place.source))}")
    if frames:
        lines.append("  stack traceback:")
        lines += [f"    {printable(frame)}" for frame in frames]
    return lines


def explain_error(error: VfoxSdkError, directory: StrPath) -> str:
    """An error of a call into the plugin in `directory`, with all that explains it. It may be a step's error."""
    message = with_relative_paths(str(error), os.path.abspath(directory))
    return "\n".join([message, *error_explanation(error, directory)])


def error_explanation(error: VfoxSdkError, directory: StrPath) -> list[str]:
    """The lines that `explain_error` puts after the message."""
    original = error.__cause__ if isinstance(error.__cause__, VfoxSdkError) else error
    directory = os.path.abspath(directory)
    traceback = original.traceback if isinstance(original, LuaError) else ""
    place = find_cause(f"{original}\n{traceback}", directory).place
    _, frames = split_traceback(with_relative_paths(f"\n{traceback}", directory))
    return explanation_lines(error.activity or original.activity, place, frames)
