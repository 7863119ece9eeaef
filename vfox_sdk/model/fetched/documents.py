"""The names and the values of a text: JSON, dotenv, a shell's exports, YAML, TOML, XML, a form, a table or bare lines.

Nothing is parsed, so a mix of formats and a text that was cut off are read too, and all layout stays. What is not
clearly a name is a value.
"""

import json
import re
from collections.abc import Callable, Iterable
from typing import Protocol

from .words import is_name, is_variable_name

# Documents within documents, such as JSON in base64 in JSON. Below this, names are values too.
_DEEPEST = 8

# One value on many lines: a key or a certificate, or base64 as its programs wrap it.
_BLOCK = re.compile(
    r"""(?mx)
    (?P<begin> -----BEGIN[ A-Z0-9]{1,40}-----\r?\n ) (?P<key> [A-Za-z0-9+/=\s]+? ) (?P<end> \r?\n-----END[ A-Z0-9]+- )
    | ^ (?P<wrapped> (?: [A-Za-z0-9+/]{76} \r?\n )++ [A-Za-z0-9+/]*+ =* (?<! \n ) | (?: [A-Za-z0-9+/]{76} \r?\n )++ )
    """
)
_LINE = re.compile(r"[^\r\n\0]+")
_ASSIGNMENT = re.compile(
    r"""(?x)
    (?P<lead> \ufeff? \s* (?: -[ ]+ | export[ ]+ | (?:declare|set|setenv) [ ] (?: -\w+[ ] )* | \$env: )? )
    (?P<name> [A-Za-z_][\w.-]*+ ) (?P<separator> \s*=(?!=)\s* | :(?:\s+|$) | [\s,]+ )
    """
)
# Brackets round a text are structure, and a single one is part of a password.
_ONE_VALUE = re.compile(r"""(\s*+(?:- +)?'?)(?![\[{<]\S*[\[\]{}>,]\s*$)([^\s"',]\S*?)('?[;,]?\s*)""")
_FORM = re.compile(r"(\w+=[^&\s]*&)+\w+=[^&\s]*")
_IN_LINE = re.compile(
    r"""(?x)
    " (?P<string> (?: [^"\\] | \\.? )*+ ) (?P<closing> "? ) (?P<is_key> (?= \s* [:=] ) )?
    | (?: (?P<in_markup> </? | [ ] (?= [\w:-]++ =["'] ) ) | (?P<in_query> [?&] (?= [\w.-]++ = ) )
        | (?P<section> ^\[ (?= [\w.-]++ \]$ ) ) ) (?P<label> [A-Za-z_][\w.:-]*+ )
    """
)
# In a list of names and values, as `{"name": "DB_PW", "value": "..."}`.
_NAMING_FIELD = re.compile("[Nn]ame|[Kk]ey|label|secretKey")
_VALUE_FIELD = re.compile(r"""\b([Vv]alue|secretValue)["']?\s*[:=]""")


class Editor(Protocol):
    """Gives what is to stand in the place of each part of a document."""

    def name(self, name: str) -> str:
        """The name of a field or a variable."""

    def value(self, value: str, depth: int) -> str:
        """One whole value, with no white space."""

    def text(self, text: str, depth: int) -> str:
        """Anything else."""


def edit_document(text: str, editor: Editor, depth: int = 0) -> str:
    """A text with each of its parts as the editor gives it. A string in it is a document too."""
    return editor.text(text, depth) if depth > _DEEPEST else _Document(text, editor, depth).edited()


def _edit_parts(
    text: str,
    parts: Iterable[re.Match[str]],
    edit_part: Callable[[re.Match[str]], str],
    edit_rest: Callable[[str], str],
) -> str:
    """As `re.sub`, with a function for the text between the matches too. Both are called in the text's order."""
    pieces, position = [], 0
    for part in parts:
        pieces += [edit_rest(text[position : part.start()]), edit_part(part)]
        position = part.end()
    return "".join(pieces) + edit_rest(text[position:])


class _Document:
    def __init__(self, text: str, editor: Editor, depth: int) -> None:
        self._text, self._editor, self._depth = text, editor, depth
        self._has_lines = "\n" in text.strip()
        self._is_markup = text.lstrip().startswith("<")
        self._lists_values = _VALUE_FIELD.search(text) is not None
        self._field = ""

    def edited(self) -> str:
        return _edit_parts(self._text, _BLOCK.finditer(self._text), self._block, self._lines)

    def _block(self, block: re.Match[str]) -> str:
        value = self._editor.value("".join((block["key"] or block["wrapped"]).split()), self._depth)
        if block["key"]:
            return block["begin"] + value + block["end"]
        return value + block[0][len(block[0].rstrip()) :]

    def _lines(self, text: str) -> str:
        return _LINE.sub(lambda line: self._line(line[0]), text)

    def _line(self, line: str) -> str:
        start = ""
        if (found := _ASSIGNMENT.match(line)) and self._is_assignment(found):
            start, rest = found["lead"] + self._name(found["name"]) + found["separator"], line[found.end() :]
        else:
            rest = line
        has_query = "://" in rest or _FORM.fullmatch(line) is not None
        if (one := _ONE_VALUE.fullmatch(rest)) and not has_query and '":' not in rest:
            value = self._name(one[2]) if self._is_listed_name(one[2]) else self._editor.value(one[2], self._depth)
            return start + one[1] + value + one[3]
        parts = (part for part in _IN_LINE.finditer(rest) if self._is_part(part, has_query))
        return start + _edit_parts(rest, parts, self._part, lambda text: self._editor.text(text, self._depth))

    def _is_assignment(self, found: re.Match[str]) -> bool:
        """Whether a line starts with a name. A password or base64 may have `=` in it, and a phrase has spaces."""
        name, separator = found["name"], found["separator"].strip()
        if not is_name(name):
            return False
        is_compound = "_" in name.strip("_")
        if separator in ("", ","):
            is_column = self._has_lines and is_compound and found["separator"] not in (" ", ", ")
            return is_column or (is_variable_name(name) and (is_compound or found["lead"].startswith("set")))
        if separator == "=" and found.end() == len(found.string):
            return is_compound
        if found["lead"].strip() or is_compound:
            return True
        return self._has_lines or (is_variable_name(name) and len(name) > 2) or bool(_FORM.fullmatch(found.string))

    def _is_part(self, part: re.Match[str], has_query: bool) -> bool:
        if part["string"] is not None:
            return True
        is_in_place = self._is_markup if part["in_markup"] else has_query if part["in_query"] else self._has_lines
        return is_in_place and is_name(part["label"])

    def _part(self, part: re.Match[str]) -> str:
        if part["label"]:
            return part[0].removesuffix(part["label"]) + self._name(part["label"])
        string = part["string"]
        if not part["closing"]:
            return f'"{self._editor.text(string, self._depth)}'
        before = part.string[max(part.start() - 80, 0) : part.start()].rstrip()
        is_key = part["is_key"] is not None and before[-1:] in ("", "{", ",") and is_name(string)
        if is_key or self._is_listed_name(string):
            return f'"{self._name(string)}"'
        try:
            content = json.loads(part[0], strict=False) if "\\" in string else string
        except ValueError:
            return f'"{self._editor.text(string, self._depth)}"'
        edited = edit_document(content, self._editor, self._depth + 1)
        return part[0] if edited == content else json.dumps(edited, ensure_ascii=False)

    def _name(self, name: str) -> str:
        self._field = name
        return self._editor.name(name)

    def _is_listed_name(self, value: str) -> bool:
        if not (self._lists_values and _NAMING_FIELD.fullmatch(self._field) and is_name(value)):
            return False
        if self._field == "secretKey" and "secretValue" not in self._text:
            return False
        # Under `key`, a few plain words could be a key of the other kind.
        return not self._field.lower().endswith("key") or is_variable_name(value) or "/" in value or "_" in value
