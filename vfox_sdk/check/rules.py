"""The table of rules. `python -m vfox_sdk.check.rules > docs/rules.md` writes the page that lists them."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning"]


class Rule(NamedTuple):
    id: str
    # The module of `passes` that looks for it.
    found_by: str
    severity: Severity
    why: str
    fix: str
    needs_upstream: bool = False
    # The option that turns it on, if it needs one.
    option: str = ""
    # Other passes that come across it, or that make the calls it is seen in.
    also: tuple[str, ...] = ()


# fmt: off
RULES = {rule.id: rule for rule in (
    Rule("load-error", "loading", "error",
         "vfox refuses the plugin, so none of its hooks can run.",
         "Mend what the message names."),
    Rule("request-while-loading", "loading", "error",
         "vfox loads the plugin for every new shell, which then waits for the network, or fails without it.",
         "Move the request into the hook that needs it."),
    Rule("hook-error", "loading", "error",
         "The hook crashes, loops or returns the wrong shape, with nothing wrong upstream.",
         "Mend what the message names.",
         also=("matrix", "lifecycle")),
    Rule("os-exit", "loading", "error",
         "`os.exit` ends vfox itself, with no message and no clean-up.",
         "Raise an `error` that names the cause.",
         also=("faults", "matrix", "lifecycle")),
    Rule("crash-on-fault", "faults", "error",
         "When the upstream fails, users see a Lua fault in place of the cause.",
         "Check `err`, `status_code` and the decoded value in turn, and raise an `error` that names the URL.",
         needs_upstream=True),
    Rule("empty-on-fault", "faults", "error",
         "An outage looks like a tool with no versions, or with nonsense for versions, and vfox caches that list.",
         "Raise an `error` when the request fails, the status is not 200, or the page has no version.",
         needs_upstream=True),
    Rule("version-order", "order", "error",
         "`latest` installs the first entry of Available, whatever it is.",
         "Sort by number, newest stable first, break ties, and drop repeats.",
         needs_upstream=True),
    Rule("not-installable", "matrix", "error",
         "Users pick a version from the list, and its install fails.",
         "List only what PreInstall can install, or mend PreInstall.",
         needs_upstream=True),
    Rule("wrong-version", "matrix", "error",
         "Users get another version than the one that they asked for.",
         "Prefer an exact match, and match a prefix on whole components.",
         needs_upstream=True),
    Rule("wrong-platform", "matrix", "error",
         "The download is built for another system or processor.",
         "Map `RUNTIME.osType` and `RUNTIME.archType` through a table, and raise an `error` for the rest.",
         needs_upstream=True),
    Rule("bad-checksum", "matrix", "error",
         "vfox compares the checksum exactly with lower-case hex, so the install fails.",
         "Check the response's status, then take only the hex digits, in lower case.",
         needs_upstream=True, also=("faults",)),
    Rule("unknown-version", "matrix", "warning",
         "A mistyped version fails late and obscurely, or installs something else.",
         "Raise an `error` that names the version.",
         needs_upstream=True),
    Rule("unquoted-path", "lifecycle", "error",
         "The shell splits the path when a user's home folder has a space in it.",
         "Quote every path in a command, or use `fs` and `os.rename`."),
    Rule("path-outside-sdk", "lifecycle", "warning",
         "The entry does not change with the version, or does not exist.",
         "Build the entry from `ctx.path`, with a separator."),
    Rule("request-in-env-keys", "lifecycle", "error",
         "EnvKeys runs for every new shell, which then waits for the network, or fails without it.",
         "Fetch it in PostInstall, and keep it in a file."),
    Rule("publishing", "publishing", "warning",
         "vfox's release workflow refuses the plugin, or ships it incomplete.",
         "Mend what the message names."),
    Rule("misspelt-name", "names", "error",
         "vfox silently ignores a hook, a hook file or a key that it does not know.",
         "Use the name that the message suggests.",
         also=("matrix", "lifecycle")),
    Rule("missing-module", "source", "error",
         "`require` raises on vfox.",
         "Use one of vfox's modules, or name a file of `lib/` without its folder."),
    Rule("unsupported-idiom", "source", "error",
         "vfox runs gopher-lua, where this fails or means something else.",
         "Use what the message suggests."),
    Rule("pcall-upvalue", "upvalues", "warning",
         "Once `pcall` has caught an error, vfox's Lua stops sharing locals with closures. It works only here.",
         "Use `xpcall(f, tostring)`, or keep the value in a table."),
    Rule("mise-missing", "mise", "error",
         "mise lacks this, so the plugin fails there.",
         "Use what both hosts have, or test for it first.",
         option="mise"),
    Rule("mise-pcall-http", "mise", "error",
         "On mise a request inside `pcall` fails, even with status 200.",
         "Call `(http.try_get or http.get)(request)`, with no `pcall`.",
         option="mise"),
    Rule("mise-ignored", "mise", "warning",
         "mise skips this, or gives it another meaning, and says nothing.",
         "Make sure that the plugin works without it.",
         option="mise"),
    Rule("mise-package", "mise_runs", "error",
         "mise refuses or ignores this part of PreInstall's result.",
         "Give an http(s) `url`, and a `sha256`, a `sha512` or no checksum key.",
         needs_upstream=True, option="mise"),
    Rule("mise-differs", "mise_runs", "error",
         "A module of mise answers differently, and that changes the hook's result.",
         "Check types and not truth, lower the case of header names, and read attributes and not text.",
         needs_upstream=True, option="mise"),
    Rule("dead-url", "probe", "error",
         "The install fails at the download.",
         "Mend the URL, or don't list the version on that platform.",
         needs_upstream=True, option="probe"),
)}
# fmt: on


def rules_page() -> str:
    def row(rule: Rule) -> str:
        needs = ", ".join(filter(None, ["upstream" * rule.needs_upstream, rule.option and f"`--{rule.option}`"]))
        return f"| `{rule.id}` | {rule.severity} | {needs} | {rule.why} | {rule.fix} |"

    intro = "The rules of [`plugin check`](check.md). A milder case of an error is reported as a warning."
    header = "| Rule | Severity | Needs | Why it matters | How to mend it |\n|---|---|---|---|---|"
    return "\n".join(["# Rules", "", intro, "", header, *map(row, RULES.values())]) + "\n"


if __name__ == "__main__":
    print(rules_page(), end="")
