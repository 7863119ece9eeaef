"""Keep credentials out of errors, reports, reprs and recordings."""

import re
from collections.abc import Iterable, Mapping

MASK = "REDACTED"

_SECRET_NAME = (
    r"(?i)token|secret|passw|passphrase|credential|signature|session|cookie|bearer|jwt|api.?key|access.?key"
    r"|authoriz|authentic|(?:^|[^a-z])(?:auth|key|sig|pass|pat|sas|hmac|otp|ticket)(?:$|[^a-z])|(?-i:[a-z]Key)$"
)
_USER_INFO = r"(?<=://)[^/?#\s\"']+(?=@)"
_BEARER = r"(?<=\b[Bb]earer )[\w.~+/-]{12,}=*"
_PARAMETER = r"(?<=[?&;#])([\w.\-%\[\]]{1,100})=([^&#\s\"'<>\\]*[^&#\s\"'<>\\:,.)])"
# Long, with letters and digits, and without the dots and slashes of a version or a path.
_RANDOM_LOOKING = r"(?=\D*\d)(?=.*[A-Za-z]{2})[\w\-+=%]{20,}|eyJ.*"
_SHORTEST_SECRET = 8


def is_secret_name(name: str) -> bool:
    return re.search(_SECRET_NAME, name) is not None and name != "Www-Authenticate"


def _is_credential(name: str, value: str) -> bool:
    """Whether a URL's parameter is a credential by its name. A vague name needs a value of some length too."""
    return (
        len(value) >= 6 if name.lower() in ("t", "k", "key", "code") else name in ("pw", "pwd") or is_secret_name(name)
    )


def _mask_parameter(found: re.Match[str]) -> str:
    name, value = found.groups()
    if _is_credential(name, value):
        return f"{name}={MASK}"
    if re.fullmatch(_RANDOM_LOOKING, value):
        from hashlib import sha256

        # It may be a commit or an id as well as a token, so different values stay different.
        return f"{name}={MASK}-{sha256(value.encode(errors='replace')).hexdigest()[:8]}"
    return found[0]


def redact(text: str) -> str:
    """Mask bearer tokens, and the user info and secret parameters of every URL in `text`."""
    return re.sub(_PARAMETER, _mask_parameter, re.sub(f"{_USER_INFO}|{_BEARER}", MASK, text))


def redact_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: MASK if is_secret_name(name) else redact(value) for name, value in headers.items()}


class Secrets:
    """The credentials that a plugin was seen to hold, so that they can be masked wherever they turn up."""

    def __init__(self) -> None:
        self._values: set[str] = set()

    def _add(self, values: Iterable[str]) -> None:
        self._values.update(value for value in values if len(value) >= _SHORTEST_SECRET and MASK not in value)

    def learn_named(self, named: Mapping[str, str]) -> None:
        """Learn from headers or environment variables."""
        for name, value in named.items():
            if is_secret_name(name):
                # The credential alone too: without a scheme such as "Bearer", or a cookie's name.
                self._add([value, value.rpartition(" ")[2], value.partition(";")[0].partition("=")[2]])
            else:
                self.learn_url(value)

    def learn_used(self, environment: Mapping[str, str], sent: str) -> None:
        """Learn the secret variables that were sent, whatever header or part of a URL carried them."""
        self._add(
            value for name, value in environment.items() if len(value) >= 12 and value in sent and is_secret_name(name)
        )

    def learn_url(self, url: str) -> None:
        if "@" in url:
            self._add(info.rpartition(":")[2] for info in re.findall(_USER_INFO, url))
        if "=" in url:
            self._add(value for name, value in re.findall(_PARAMETER, url) if _is_credential(name, value))

    def mask(self, text: str) -> str:
        """Mask the known values, and change nothing else."""
        for value in sorted(self._values, key=len, reverse=True):
            text = text.replace(value, MASK)
        return text

    def redact(self, text: str) -> str:
        return redact(self.mask(text))
