"""Keep the user's locale away from Lua.

C Lua asks the C library what a letter is, how strings sort and how numbers are written. The hosts always get the
answers of the "C" locale, but Python adopts the user's: on Windows and macOS `%w` would then match half of an `é`.
"""

import locale
import sys
from functools import cache
from typing import Any

_WINDOWS_PER_THREAD = 1


def use_c_locale_on_this_thread() -> None:
    """Give the calling thread the "C" locale for the rest of its life. Other threads keep theirs."""
    if _is_like_c():
        return
    # Importing ctypes takes as long as a small test file, so most runs on Linux go without it.
    import ctypes

    if sys.platform == "win32":
        runtime = ctypes.CDLL("ucrtbase")
        runtime._configthreadlocale(_WINDOWS_PER_THREAD)
        runtime.setlocale(locale.LC_ALL, b"C")
    else:
        ctypes.CDLL(None).uselocale(_c_locale())


def _is_like_c() -> bool:
    """On Linux, no byte above 127 is a letter in UTF-8, and Python changes nothing else unless a program asks."""
    others = (locale.LC_COLLATE, locale.LC_NUMERIC, locale.LC_TIME)
    is_utf8_on_linux = sys.platform == "linux" and locale.getencoding() == "UTF-8"
    return is_utf8_on_linux and all(locale.setlocale(category) == "C" for category in others)


@cache
def _c_locale() -> Any:
    import ctypes

    new_locale = ctypes.CDLL(None).newlocale
    new_locale.restype = ctypes.c_void_p
    # Each category that the mask leaves out is that of "C".
    return ctypes.c_void_p(new_locale(0, b"C", None))
