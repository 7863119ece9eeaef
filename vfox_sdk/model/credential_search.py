"""Find credentials in text: by their place in a URL or a document, or by their own prefix."""

import re
from collections.abc import Iterator

from .credentials import MASK, Span, is_credential, is_placeholder, is_words, kind_of_name, names_a_release
from .logins import find_logins

# URLs

# JSON may spell `&` as `\u0026`, `=` as `\u003d` and `/` as `\/`. The punctuation after a URL is no part of it.
PARAMETER = r"""(?x)
    (?: [?&;\#] | \\u0026 ) (?P<name> [\w.\-%\[\]]{1,100} ) (?: = | \\u003[dD] )
    (?P<value> (?: [^&\#\s"'<>\\] | \\/ )* [^&\#\s"'<>\\:,.)] )
"""
# The fixed user names that go with a token as the password.
_USERS_OF_TOKENS = ("x-access-token", "x-token-auth", "gitlab-ci-token", "__token__")

# Documents and command lines

_FIELD = r"""(?ix)
    (?P<name> token | secret | passw(?:or)?d | passphrase | credentials? | authorization | jwt | session.?id
        | (?:api|auth|access|account|secret|session|private|license).?key
        | (?P<common_word> auth | pass | pwd | session | cookie ) )
    (?: \\?["'] \s{0,40} | &quot; )?
    (?P<separator> [ \t]*[:=>]\s{0,40} (?: \{ \s* "value": \s* )?
        # The name is itself a value: in an HTML tag, or in a list of names and values.
        | (?: type=\S{1,20} [ ] )? (?:content|value)= | , \s* "value": \s* )
    (?: " (?P<double_quoted> (?: [^"\\\n] | \\. ){1,8192} ) "
      | ' (?P<single_quoted> [^'\n]{1,8192} ) '
      | (?: \\" | &quot; )? (?P<bare> (?: (?:bearer|basic|token)[ ] )? [^\s"'\\<>&,;(){}\[\]]++ ) (?! [(\[{] )
    )
"""
_FIELD_STARTS = b"token secret pass pwd credential auth jwt session cookie api access account private license".split()
_SCHEME = r"(?i)(?:bearer|basic|token) "
# What a package's list of dependencies or a manual has under a name such as `jsonwebtoken`.
_NOT_A_FIELD_VALUE = r"""(?x)
    [\^~<>=v ]* \d++ (?: \. [\dx*]++ )++ (?! \w{6} ) | (?:latest|next)$
    | \.{0,2}/\w+/ | (?:npm|workspace|file): | .* : \\?/ \\?/
"""
# Credentials that say what they are: the text that they start with, and the pattern of the rest.
_WELL_KNOWN = {
    # `ghp_import` is a package.
    "gh": r"[pousr]_(?![a-z]{,7}\b)\w{4,}",
    "github_pat_": r"\w{8,}",
    "gl": r"(?:pat|dt|rt|cbt|ptt|oas|soat)-[\w-]{6,}(?:\.\w\w\.\w{9})?",
    "npm_": r"[A-Za-z0-9]{36}",
    "hf_": r"[A-Za-z0-9]{30,}",
    "rubygems_": r"[0-9a-f]{48}",
    "sk": r"(?:(?:_live_|_test_|-ant-|-proj-)[\w-]{20,}|-[A-Za-z0-9]{32,})",
    "ya29": r"\.[\w.-]{20,}",
    "hvs": r"\.[\w-]{24,}",
    "cmVmdGtu": r"[A-Za-z0-9]{40,}",
    "pypi-AgE": r"[\w-]{20,}",
    "xox": r"[abprs]-[\w-]{10,}",
    "dckr_pat_": r"[\w-]{20,}",
    "A": r"(?:[KS]IA[A-Z0-9]{16}\b|Iza[\w-]{30,}|KCp[A-Za-z0-9]{60,})",
    "eyJ": r"[\w-]{8,2048}\.eyJ[\w-]{8,}\.[\w-]*",
}
# In these patterns, the last group that matched is the credential.
_BEARER = r"earer(?<=\b[Bb]earer) (?![a-z]+(?![\w~+/-]))([\w.~+/-]{12,}=*)"
_PRIVATE_KEY = r"""(?x)
    -----BEGIN[A-Z ]{1,20}PRIVATE[ ]KEY----- (?: \\[rn] | \s )*+
    ( [A-Za-z0-9+/=]++ (?: (?: \\[rn/] | \s )++ [A-Za-z0-9+/=]++ )*+ )
"""
_ONLY_IN_MESSAGES = r"""(?x)
    \s (?: -u | --user | --proxy-user ) [ =] ["']? [^\s:"']+ : (?! // ) ( [^\s"']+ )
    | \s -- [a-z-]{0,20} (?: token | password | secret | api-key ) [ ] ["']? ( [^\s"'-] [^\s"']{5,} )
    | ["'] (?i:cookie): [ ]? ( [^"'\n]+ )
    # Go takes the start of a password that has a `/` or a `#` for a port.
    | parse [ ] \\?" \w+ :// [^:"/]* : ( [^"@]+? ) (?= \\?": [ ] invalid [ ] port )
    | invalid [ ] port [ ] \\?": ( .{1,256}? ) \\?" [ ] after [ ] host
"""


def _match_fields(text: str) -> Iterator[re.Match[str]]:
    """As `re.finditer` would, but many times quicker, since only the places where a name can start are tried."""
    # One byte for each character, so that positions are the same in both.
    lower_case = text.encode("latin-1", "replace").lower()
    starts = (found.start() for word in _FIELD_STARTS if word in lower_case for found in re.finditer(word, lower_case))
    end = 0
    for start in sorted(starts):
        if start >= end and (found := re.compile(_FIELD).match(text, start)):
            # In YAML, what looks like the value of `credentials:` is the next name.
            if found[0].endswith(":") and "\n" in found["separator"]:
                continue
            end = found.end()
            yield found


def _find_fields(text: str) -> Iterator[Span]:
    """The values of fields such as `"access_token": "..."`, in JSON, YAML, XML, forms and scripts."""
    # Homebrew calls the name of a cask its token.
    names_of_things = ("token", "full_token") if '"full_token"' in text else ()
    for found in _match_fields(text):
        assert found.lastgroup
        start, end = found.span(found.lastgroup)
        if scheme := re.match(_SCHEME, found[found.lastgroup]):
            start += scheme.end()
        if found.lastgroup == "bare":
            end = found.start("bare") + len(found["bare"].rstrip(".:"))
        before = text[max(found.start() - 20, 0) : found.start()]
        name, value = re.split(r"[^\w-]", before)[-1] + found["name"], text[start:end]
        if kind_of_name(name) != "secret" or name in names_of_things or _is_ordinary(name.lower(), value):
            continue
        # `"auth": "optional"` is a setting.
        if found["common_word"] and is_words(value):
            continue
        if scheme or not _is_prose(found, value):
            yield start, end


def _is_ordinary(name: str, value: str) -> bool:
    """Whether a field's value is no credential, though its name suggests one."""
    if len(value) < 4 or is_placeholder(value) or re.match(_NOT_A_FIELD_VALUE, value):
        return True
    return "pass" not in name and (" " in value or names_a_release(value))


def _is_prose(field: re.Match[str], value: str) -> bool:
    """Whether what looks like a field is a sentence or code, as "no token: please set one" and `token = args.token`."""
    if field["separator"] == "=" or "&quot;" in field[0] or not re.fullmatch(r"[A-Za-z_.:]{1,15}|[a-z_.]+", value):
        return False
    before = field.string[max(field.start() - 80, 0) : field.start()]
    after = field.string[field.end() : field.end() + 2]
    if field.lastgroup != "bare":
        # A parser's "unexpected token: 'until'".
        return value.islower() and field[0].startswith("token: '") and re.search(r"[a-z] \Z", before) is not None
    is_element = field["separator"] == ">" and after == "</" and re.search(r"<[\w:-]*\Z", before)
    ends_line = field["separator"].strip(" \t") == ":" and after[:1] in "\r\n"
    is_whole_line = ends_line and re.search(r"(?m)^[ \t]*[\w-]*\Z", before)
    return not (is_element or is_whole_line)


def _find_last_groups(pattern: str, text: str) -> Iterator[Span]:
    for found in re.finditer(pattern, text):
        assert found.lastindex
        if not is_placeholder(found[found.lastindex]):
            yield found.span(found.lastindex)


def _find_self_evident(text: str) -> Iterator[Span]:
    # Many searches that each start with plain text are far quicker than one for all of them.
    for start, rest in _WELL_KNOWN.items():
        if start in text:
            # It starts a word, or follows an escape such as `%2F` or `\n`.
            is_at_word_start = rf"(?:(?<![A-Za-z0-9]{start})|(?<=%\w\w{start})|(?<=\\[nt]{start}))"
            yield from (found.span() for found in re.finditer(start + is_at_word_start + rest, text))
    yield from _find_last_groups(_BEARER, text)
    yield from _find_last_groups(_PRIVATE_KEY, text)


def _is_url_with_credentials(value: str) -> bool:
    """Whether a parameter is itself an escaped URL that has any, as one that a proxy or a redirector takes may be."""
    if not re.match(r"(?i)\w+%3A(%2F|/){2}", value):
        return False
    from urllib.parse import unquote

    # Only one level is undone: what is left of any further ones is no parameter's start.
    return any(find_in_data(unquote(value).replace("%", "")))


def _is_token_as_user(user: str, password: str) -> bool:
    if is_placeholder(user) or user in _USERS_OF_TOKENS:
        return False
    if password == "x-oauth-basic":
        return True
    # Beside a password, a short name is an account's.
    return not is_words(user) and (len(user) >= 8 or not password)


def find_in_data(text: str) -> Iterator[Span]:
    """The credentials in text that a plugin reads. Masking anything else there would change the plugin's result."""
    for user, password in find_logins(text):
        if not is_placeholder(text[slice(*password)]):
            yield password
        if _is_token_as_user(text[slice(*user)], text[slice(*password)]):
            yield user
    for found in re.finditer(PARAMETER, text):
        name, value = found.groups()
        is_certain = is_credential(name, value) and (kind_of_name(name) == "secret" or not is_words(value))
        if is_certain or _is_url_with_credentials(value):
            yield found.span("value")
    yield from _find_fields(text)
    yield from _find_self_evident(text)


def find_in_message(text: str) -> Iterator[Span]:
    """All that may be a credential, in text that a person reads."""
    for user, password in find_logins(text):
        login = text[user[0] : password[1]]
        if login not in ("", "git") and not re.fullmatch(rf"{MASK}[\w()-]*", login):
            yield user[0], password[1]
    for found in re.finditer(PARAMETER, text):
        if is_credential(*found.groups()) or _is_url_with_credentials(found["value"]):
            yield found.span("value")
    yield from _find_fields(text)
    yield from _find_self_evident(text)
    yield from _find_last_groups(_ONLY_IN_MESSAGES, text)
