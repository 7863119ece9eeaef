"""A fault in code that nothing calls is a warning, and in any other code an error."""

import pytest
from faulty import UTIL, available, library

BROKEN = "function M.broken() return nothing.here end "


def severity(check, hook_code, library_code):
    changes = available(f"if ctx.rare then {hook_code} end", UTIL) | library(library_code)
    (finding,) = check(changes, select="undefined-global", offline=True)
    return finding.severity


@pytest.mark.parametrize(
    "library_code",
    [
        pytest.param(BROKEN, id="a module's function"),
        pytest.param("local function broken() return nothing.here, broken() end", id="one that only calls itself"),
        pytest.param(BROKEN + "function M.spare() M.broken() end", id="one that only unused code calls"),
        pytest.param("function M.spare() return function() return nothing.here end end", id="one inside an unused one"),
    ],
)
def test_unused_code_gives_a_warning(check, library_code):
    assert severity(check, "", library_code) == "warning"


def test_a_function_that_is_only_exported_is_unused(check):
    module = {"lib/util.lua": "local function broken() return nothing.here end return { broken = broken }"}
    (finding,) = check(available("", UTIL) | module, select="undefined-global", offline=True)
    assert finding.message == "`nothing` is not defined, in `broken`, which nothing calls"


@pytest.mark.parametrize(
    ("hook_code", "library_code"),
    [
        pytest.param("util.broken()", BROKEN, id="called"),
        pytest.param("util.outer()", BROKEN + "function M.outer() M.broken() end", id="called through another"),
        pytest.param("pcall(util.broken)", BROKEN, id="passed on"),
        pytest.param("util[ctx.rare]()", BROKEN, id="called by a computed name"),
        pytest.param("for _, step in pairs(util) do step() end", BROKEN, id="called in a loop over its table"),
        pytest.param("util.by[OS_TYPE]()", "M.by = { linux = function() return nothing.here end }", id="dispatched"),
        pytest.param("", "setmetatable(M, { __index = function() return nothing.here end })", id="a metamethod"),
    ],
)
def test_code_that_may_run_gives_an_error(check, hook_code, library_code):
    assert severity(check, hook_code, library_code) == "error"
