import os
import re
import shutil
import subprocess
import sys
import sysconfig

import pytest
from support import ROOT, environment, posix_only

import vfox_sdk

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(kind, code, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, (kind, code) in enumerate(
        re.findall(r"```(python|sh run)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    )
]


@posix_only
@pytest.mark.parametrize(("kind", "code"), EXAMPLES)
def test_example(tmp_path, kind, code):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    env = environment(PATH=sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
    command = [sys.executable, "-c", code] if kind == "python" else ["sh", "-ec", code]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("file", ["docs/python.md", "tests/api_uses.py"])
def test_every_public_name_is_documented_and_type_checked(file):
    assert set(vfox_sdk.__all__) - set(re.findall(r"\w+", (ROOT / file).read_text("utf-8"))) == set()


def test_the_uses_of_the_api_have_the_right_types():
    done = subprocess.run([sys.executable, "-m", "mypy", "tests/api_uses.py"], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
