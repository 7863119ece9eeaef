"""The rules. To add one, add a file here whose function `find` has the decorator `rule`, and write the manual again."""

from collections.abc import Mapping
from importlib import import_module
from pkgutil import iter_modules

from ..rule import Rule

_FOUND: list[Rule] = [import_module(f"{__name__}.{module.name}").find for module in iter_modules(__path__)]

RULES: Mapping[str, Rule] = {rule.id: rule for rule in sorted(_FOUND, key=lambda rule: rule.id)}
