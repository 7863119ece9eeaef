"""Write each generated file of the checkout anew."""

from pathlib import Path

from .editor_types import editor_types
from .reference_page import reference_page
from .rule_pages import rule_pages

ROOT = Path(__file__).parents[2]

files = {
    "docs/reference.md": reference_page(),
    **{f"docs/{name}": text for name, text in rule_pages().items()},
    "templates/plugin/types/vfox.lua.jinja": editor_types(),
}
for name, text in files.items():
    (ROOT / name).write_bytes(text.encode())
