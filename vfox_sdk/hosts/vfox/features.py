"""Recognise, in the message of a failure on another host, a feature that only vfox has."""

import re

_FEATURES = {
    r"module '(fs|vfox\.archiver)' not found": "the module `{}`",
    r"global '(debug|printTable|VFOX_NAVIGATOR)'": "`{}`",
    r"field '(setenv)'": "os.{}",
    r"field '(fields|trim_prefix|trim_suffix)'": "strings.{}",
    r"it ignores (main\.lua)": "plugins in one {}",
    r"attempt to (yield) across": "HTTP that need not {}, and so works under `pcall` and while a file loads",
}


def missed_feature(message: str, directory: str) -> str | None:
    """What the plugin wanted, in words that follow "only vfox has"."""
    first_line = message.partition("\n")[0]
    for pattern, feature in _FEATURES.items():
        if found := re.search(pattern, first_line):
            return feature.format(found[1])
    return None
