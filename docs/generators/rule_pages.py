"""The manual's pages about the rules."""

from vfox_sdk.check.rule import Rule
from vfox_sdk.check.rules import RULES

_INTRODUCTION = """# Rules

These are the rules of [`plugin check`](check.md). Each has a page with a wrong and a right example. A milder case of an
error is reported as a warning.

| Rule | Severity | Needs | Finds |
|---|---|---|---|
"""
_ABOUT_EXAMPLES = """
In the examples, `releases` is a module of the plugin's own. It fetches from the upstream, and raises a clear error when
that fails.
"""


def rule_pages() -> dict[str, str]:
    """The text of each page, by its path in the manual's folder."""
    rows = (
        f"| [`{each.id}`](rules/{each.id}.md) | {each.severity} | {_needs(each)} | {each.summary} |\n"
        for each in RULES.values()
    )
    pages = {f"rules/{rule.id}.md": _page(rule) for rule in RULES.values()}
    return {"rules.md": _INTRODUCTION + "".join(rows) + _ABOUT_EXAMPLES, **pages}


def _needs(rule: Rule) -> str:
    needs = [" and ".join(rule.hosts)] if rule.hosts else []
    if rule.needs_upstream:
        needs.append("`--probe`" if rule.needs_probes else "upstream")
    return ", ".join(needs)


def _page(rule: Rule) -> str:
    facts = f"Severity: {rule.severity}." + (f" Needs: {_needs(rule)}." if _needs(rule) else "")
    parts = [
        f"# `{rule.id}`",
        rule.summary,
        f"Wrong:\n\n```lua\n{rule.wrong}```",
        f"Right:\n\n```lua\n{rule.right}```",
        rule.explanation,
        f"**Why it matters.** {rule.why}",
        f"**Fix.** {rule.fix}",
        f"{facts} See [all the rules](../rules.md).",
    ]
    return "\n\n".join(parts) + "\n"
