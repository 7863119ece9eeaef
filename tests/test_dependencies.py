"""The package declares what it imports, and does not count on a dependency to bring it."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from support import ROOT

# Only pytest itself imports the pytest plugin.
PROVIDED = {"vfox_sdk", "cli", "pytest", *sys.stdlib_module_names}


def imported_packages(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_each_imported_package_is_declared():
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    declared = {re.match(r"[\w.-]+", requirement)[0].lower() for requirement in requirements}
    files = [*(ROOT / "vfox_sdk").rglob("*.py"), *(ROOT / "cli").glob("*.py")]
    imported = {name for file in files for name in imported_packages(file)} - PROVIDED
    assert "plumbum" in imported
    providers = packages_distributions()
    assert [name for name in imported if declared.isdisjoint(map(str.lower, providers.get(name, [name])))] == []


def test_click_is_one_that_completes_values():
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    (click,) = (each for each in map(Requirement, requirements) if each.name == "click")
    assert "8.2.0" not in click.specifier
