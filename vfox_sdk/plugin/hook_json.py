"""The JSON that `plugin run` reads and prints."""

import json
import re
from typing import Any

from ..model.errors import InputError
from ..model.text import json_string, to_bytes
from ..system.inputs import read_json


def parse_context(text: str | bytes) -> dict[str, Any]:
    """The context that `--input` gives. No text is an empty one."""
    context = read_json(to_bytes(text), "hook input must be a JSON object, but it") if text.strip() else {}
    if not isinstance(context, dict):
        raise InputError("hook input must be a JSON object")
    return context


def read_context_file(path: str) -> dict[str, Any]:
    """The context that `--input-file` gives."""
    with open(path, "rb") as file:
        return parse_context(file.read())


def format_result(result: Any, *, indent: bool) -> str:
    """JSON as Go writes it, which escapes a few characters more than Python does."""
    text = json.dumps(
        result, ensure_ascii=False, indent=2 if indent else None, separators=(",", ": " if indent else ":")
    )
    return re.sub("[<>&\u2028\u2029\udc80-\udcff]", lambda found: json_string(found[0])[1:-1], text)
