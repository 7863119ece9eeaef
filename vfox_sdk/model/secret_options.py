"""Which of a user's options are credentials. They go by their names, as variables do, at any depth."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from .credentials import is_credential, is_words, kind_of_name
from .secrets import fingerprint

# `token_file` and `secret_name` say where a credential is.
_PLACE = r"(?i)(file|path|dir|name|command|cmd|env|var|variable|type|method)s?$"
_FIELD = r"""([\w.-]++)["']?\s*[=:]\s*["']?([^\s,"'{}\[\]]+)"""


def secret_options(options: Mapping[str, Any]) -> dict[str, str]:
    """The credentials among the options, in the form of variables whose names say so."""
    return {f"secret option {fingerprint(value)}": value for _, value, is_secret in _leaves(options) if is_secret}


def public_options(options: Mapping[str, Any]) -> Iterator[str]:
    """The names of all options, and the values of those that are no credentials."""
    for names, value, is_secret in _leaves(options):
        yield from names
        if not is_secret:
            yield value


def _leaves(value: Any, names: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str, bool]]:
    if isinstance(value, Mapping):
        for name, item in value.items():
            yield from _leaves(item, (*names, str(name)))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item, names)
    else:
        # A whole number comes from Lua as a float.
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        # A table that is no TOML stays text: JSON, or one whose quotes the shell has taken.
        for name, item in re.findall(_FIELD, text) if text.startswith(("{", "[")) else ():
            if _is_secret((*names, name), item):
                yield (*names, name), item, True
                text = text.replace(item, "")
        yield names, text, _is_secret(names, text)


def _is_secret(names: tuple[str, ...], value: str) -> bool:
    *tables, name = names
    if re.search(_PLACE, name) or "://" in value:
        # A URL's own credentials are found by their places in it.
        return False
    # `secrets = ["DB_PW"]` names things, and so may `key = "my-channel"`.
    if kind_of_name(name) == "secret" and not name.lower().endswith("secrets"):
        return is_credential(name, value)
    is_suspect = any(kind_of_name(each) != "harmless" for each in (*tables, name))
    return (
        is_suspect and is_credential("key", value) and not (is_words(value) or re.fullmatch(r"[A-Z]+(_[A-Z]+)+", value))
    )
