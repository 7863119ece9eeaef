"""Work out the program's name and its place in the archives, from as few downloads as can tell."""

import posixpath
import re
from collections.abc import Mapping

from attrs import Factory, define

from ...model.platform import Platform
from . import vocabulary as words
from .builds import Build, read_name, squash, with_version_as
from .contents import Contents, Look, Member
from .downloads import file_name
from .programs import Names, ToolRelease

_FILE_NAME = re.compile(r"\w[\w.+-]*", re.ASCII)
# Too general to be what a user types.
_GENERAL_NAMES = ("", "app", "cli", "main", "dist", "download", "stable")


@define
class Layout:
    """Where the program is, in the terms of the config."""

    executable: str
    # For each platform whose archive has it in an unusual place.
    paths: dict[Platform, list[str]] = Factory(dict)
    needs_chmod: bool = False
    # The archive that was read, if any could be.
    seen_in: str = ""


def main_program(contents: Contents, build: Build, names: Names) -> Member | None:
    """The likeliest of the programs in an archive."""

    def rank(member: Member) -> tuple[object, ...]:
        name = squash(member.name)
        fit = names.fit(name)
        is_named = any(fit.is_same_as) or name == build.program
        is_native = bool(member.platforms) and not member.is_script
        in_bin = posixpath.basename(posixpath.dirname(member.path)) == "bin"
        # A shell's completion script has the program's name too.
        is_aside = bool(re.search(r"complet|(^|/)(docs?|examples?|contrib|share)/", member.path.lower()))
        return not is_aside, is_named, fit.is_same_as, in_bin, is_native, fit, -member.path.count("/"), member.size

    return max(contents.programs, key=rank, default=None)


def _name_in(text: str, version: str, names: Names) -> str:
    """The program's name at the start of a file's name, as it is spelled there."""
    leading = read_name(text, version, names.repository).leading
    found = re.search("[-_.+]*".join(leading) + r"\+*", text, re.IGNORECASE)
    return found[0] if found and _FILE_NAME.fullmatch(found[0]) else ""


def find_layout(files: Mapping[Platform, Build], version: str, names: Names, look: Look) -> Layout:
    """The layout of one release's `files`. One archive is read, and one more for each system if that is unusual."""
    first = next(iter(files.values()))
    name = _name_in(first.stem, version, names)
    layout = Layout(name if name.lower() not in _GENERAL_NAMES else names.repository.lstrip(".-"))
    archives = {platform: build for platform, build in files.items() if build.is_archive}
    for system in dict.fromkeys(platform.os for platform in archives):
        of_system = {platform: build for platform, build in archives.items() if platform.os == system}
        build = next(iter(of_system.values()))
        contents = look(build)
        member = contents and main_program(contents, build, names)
        if not member:
            break
        if not layout.seen_in:
            layout.seen_in = build.name
            layout.executable = _command_name(member, build, version, names) or layout.executable
        layout.needs_chmod |= system != "windows" and not member.has_permission
        path = _as_pattern(member.bare_path, build, version)
        if _is_usual(path, build) and not layout.paths:
            # The other systems most likely have it in the same place.
            layout.paths = {platform: [path] for platform in archives}
            break
        for platform, other in of_system.items():
            layout.paths[platform] = [_for_sibling(path, build, other)]
    # The plugin puts a download that is the program itself at the top.
    layout.paths |= {platform: ["{executable}"] for platform in files.keys() - archives.keys()}
    return layout


def needs_of(ending: str, url: str, platform: Platform) -> set[str]:
    """The parts of the generated library that turn a download with this ending into a program."""
    if ending in words.ARCHIVE_ENDINGS:
        # A host unpacks only what has the ending in its URL.
        return set() if file_name(url).endswith(ending) else {"tar"}
    if ending in words.RARE_ARCHIVE_ENDINGS:
        return {"tar"}
    if ending in words.COMPRESSED_ENDINGS:
        return {"compressed", "powershell"} if platform.os == "windows" else {"compressed"}
    return {"bare"}


def former_names(files: Mapping[ToolRelease, Build], names: Names) -> list[str]:
    """What a program that was renamed is likely to be called in the archives of older releases."""
    archives = {build.program: (each, build) for each, build in files.items() if build.is_archive}
    older = list(archives.values())[1:]
    return [name for each, build in older if (name := _name_in(build.stem, each.tag.version, names))]


def _command_name(member: Member, build: Build, version: str, names: Names) -> str:
    """A member's name, less any version or platform in it."""
    read = read_name(member.name, version, names.repository)
    # The words of another platform than the archive's are a part of the name, as in wasm-opt.
    has_platform = (read.os or read.arch) and read.os in ("", build.os) and read.arch in ("", build.arch)
    has_more = has_platform or with_version_as("", member.name, version) != member.name
    name = _name_in(member.name, version, names) if has_more else member.name
    return name if _FILE_NAME.fullmatch(name) else ""


def _as_pattern(path: str, build: Build, version: str) -> str:
    # The stem of tool.zip is just the program's name, which other releases have too.
    is_telling = build.os or build.arch or version in build.stem
    return with_version_as("{version}", path.replace(build.stem, "{stem}") if is_telling else path, version)


def _is_usual(path: str, build: Build) -> bool:
    """Whether a path is near the top and names no platform, so that it holds for each archive."""
    read = read_name(path.replace("/", "-"), "{version}", build.program)
    return not (read.os or read.arch) and path.replace("bin/", "").count("/") <= 1


def _for_sibling(path: str, build: Build, sibling: Build) -> str:
    """The path for another architecture's archive: the words in which their names differ, differ in it too."""
    split = re.compile(r"x86_64|[a-zA-Z0-9]+").findall
    ours, theirs = split(build.stem), split(sibling.stem)
    swaps = dict(zip(ours, theirs, strict=True)) if len(ours) == len(theirs) else {}
    return re.sub(r"x86_64|[a-zA-Z0-9]+", lambda word: swaps.get(word[0], word[0]), path)
