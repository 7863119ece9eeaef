"""Mask the credentials in what commands were given and what they gave."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain

from attrs import evolve

from ...model.credential_search import find_in_data, find_in_message
from ...model.known_values import replace_spans
from ...model.secrets import Secrets
from .answers import Asked
from .steps import Package, Run


def mask_commands(
    runs: Sequence[Run], packages: Mapping[str, Package], asked: Sequence[Asked]
) -> tuple[list[Run], dict[str, Package]]:
    """The runs and the packages as they may be stored."""
    mask = _credential_mask(runs, asked)
    masked = [evolve(run, steps=tuple(step.map_texts(mask) for step in run.steps)) for run in runs]
    return masked, {sha256: package.map_texts(mask) for sha256, package in packages.items()}


def _credential_mask(runs: Sequence[Run], asked: Sequence[Asked]) -> Callable[[str], str]:
    """Learn the credentials of a whole recording, and give the function that masks them in any text."""
    secrets = Secrets()
    for request, _ in asked:
        request.teach(secrets)
    for run in runs:
        secrets.learn_variables(run.variables)
        for step in run.steps:
            for start, end in find_in_message(step.line):
                secrets.learn(step.line[start:end])
            for text in (step.stdout, step.stderr, *(content.text for content in step.changes.contents.values())):
                secrets.learn_data(text)

    def mask(text: str) -> str:
        return replace_spans(text, chain(secrets.certain.find(text), find_in_data(text)))

    return mask
