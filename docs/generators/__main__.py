"""Write each generated file of the checkout anew."""

from pathlib import Path

from .editor_types import type_files
from .reference_page import reference_page
from .rule_pages import rule_pages

ROOT = Path(__file__).parents[2]

files = {
    "docs/reference.md": reference_page(),
    **{f"docs/{name}": text for name, text in rule_pages().items()},
    **{f"templates/plugin/types/{name}": text for name, text in type_files().items()},
}
for name, text in files.items():
    (ROOT / name).write_bytes(text.encode())
