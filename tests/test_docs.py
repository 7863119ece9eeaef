"""The manual's examples run, and print what the manual shows.

The examples of a page run in order, in a folder that starts with a copy of `examples/`:

- In a `console` block, each line that starts with `$ ` is a command, and the lines below it are its output, where `...`
  stands for any text. A `cd` holds for the rest of the page.
- A `python` block must succeed, and so must a `sh run` block.
- A block below a line `<!-- file: PATH -->` is written to that file.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest
from docs_upstream import serve_examples
from support import ROOT, environment, needs_posix, write_tree

import vfox_sdk

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"(?:<!-- file: (?P<file>\S+) -->\n+)?^```(?P<kind>[\w ]*)\n(?P<text>.*?)^```$", re.DOTALL | re.MULTILINE
)
RUNNABLE = ("console", "python", "sh run")


def blocks_of(page):
    return list(BLOCK.finditer(page.read_text("utf-8")))


def without_trailing_space(text):
    return "\n".join(line.rstrip() for line in text.strip().splitlines())


class Reader:
    """Someone who follows a page in one terminal."""

    def __init__(self, folder, env):
        self.folder, self.env = folder, env

    def run(self, *command):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, cwd=self.folder, env=self.env, encoding="utf-8", **options)

    def type_in(self, session):
        for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
            command, shown = re.split(r"(?<!\\)\n", step, maxsplit=1)
            if command.startswith("cd "):
                self.folder /= command.removeprefix("cd ")
                continue
            printed = without_trailing_space(self.run("bash", "-c", command).stdout)
            pattern = ".*".join(map(re.escape, re.split(r"\s*\.\.\.\s*", without_trailing_space(shown))))
            assert re.fullmatch(pattern, printed, re.DOTALL), f"$ {command}\n{printed}"

    def follow(self, block):
        if block["file"]:
            write_tree(self.folder, {block["file"]: block["text"]})
        elif block["kind"] == "console":
            self.type_in(block["text"])
        elif block["kind"] in RUNNABLE:
            done = self.run(*((sys.executable, "-c") if block["kind"] == "python" else ("sh", "-ec")), block["text"])
            assert done.returncode == 0, f"{block['text']}\n{done.stdout}"


@needs_posix("the shell that the examples are written for")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(block["kind"] in RUNNABLE for block in blocks_of(page))],
    ids=lambda page: page.stem,
)
def test_the_examples_of_a_page(tmp_path, server, page):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    reader = Reader(tmp_path, environment(PATH=path, PYTHONUNBUFFERED=1, COLUMNS=80, **serve_examples(server)))
    for block in blocks_of(page):
        reader.follow(block)


def test_each_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def prose_of(page):
    return re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text("utf-8")))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("file", ["docs/python.md", "tests/api_uses.py"])
def test_every_public_name_is_documented_and_type_checked(file):
    assert set(vfox_sdk.__all__) - set(re.findall(r"\w+", (ROOT / file).read_text("utf-8"))) == set()


# The linters check the package itself. No public type comes from these libraries, which take most of mypy's time.
MYPY_SETTINGS = """[mypy]
strict = true
follow_imports = silent
[mypy-cattrs.*,click.*,copier.*,filelock.*,jinja2.*,plumbum.*,py7zr.*,rich.*,yaml.*]
follow_imports = skip
"""


def test_the_uses_of_the_api_have_the_right_types(tmp_path):
    settings = write_tree(tmp_path, {"mypy.ini": MYPY_SETTINGS}) / "mypy.ini"
    command = [sys.executable, "-m", "mypy", "--config-file", settings, "--cache-dir", os.devnull, "tests/api_uses.py"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
