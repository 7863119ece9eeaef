"""Files that a person saved for us to read."""

from typing import Any

from ...model.errors import InputError


def read_json(data: bytes, subject: str) -> Any:
    """Parse JSON that a person may have saved. Given bytes, `json` knows byte-order marks and UTF-16."""
    import json

    try:
        return json.loads(data)
    except ValueError as error:
        raise InputError(f"{subject} is not valid JSON: {error}") from None
    except RecursionError:
        raise InputError(f"{subject} is JSON that is nested too deeply") from None
