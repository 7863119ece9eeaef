"""Mask the secrets in what commands were given and what they gave."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

from attrs import evolve

from ...model.credential_search import find_in_data, find_in_message
from ...model.known_values import replace_spans
from ...model.secrets import Secrets
from ..origins import Origin
from .disguise import Disguise, Fetch
from .steps import Changes, Content, Package, Run, Step


def fetches_of_commands(runs: Sequence[Run]) -> Iterator[Fetch]:
    """What each command of an env hook was given and gave."""
    for step in _steps_of(runs):
        if step.origin:
            yield Fetch(step.origin, [step.line, step.stdin, *step.variables.values()], _outputs_of(step))


def credentials_of(runs: Sequence[Run]) -> Secrets:
    """The credentials that the commands of other hooks were given, or have printed."""
    secrets = Secrets()
    for step in _steps_of(runs):
        if not step.origin:
            for start, end in find_in_message(step.line):
                secrets.learn(step.line[start:end])
            for text in step.written:
                secrets.learn_written(text)
            secrets.learn_command(step.line, step.stdin, step.variables, _outputs_of(step))
    return secrets


def mask_commands(
    runs: Sequence[Run], packages: Mapping[str, Package], secrets: Secrets, disguise: Disguise
) -> tuple[list[Run], dict[str, Package]]:
    """The runs and the packages as they may be stored."""
    variables = Secrets()
    for run in runs:
        variables.learn_variables(run.variables)

    def mask(text: str) -> str:
        # The program that `smoke` runs may print what an env hook has set.
        text = variables.mask(disguise.hide(text))
        return replace_spans(text, chain(secrets.certain.find(text), find_in_data(text)))

    def masked(step: Step) -> Step:
        return _disguised(step, step.origin, disguise, variables.mask) if step.origin else step.map_texts(mask)

    # Even the checksum of a secret file says something about it.
    secret = {each.package for step in _steps_of(runs) if step.origin for each in step.changes.contents.values()}
    return (
        [evolve(run, steps=tuple(map(masked, run.steps))) for run in runs],
        {sha256: package.map_texts(mask) for sha256, package in packages.items() if sha256 not in secret},
    )


def _disguised(step: Step, origin: Origin, disguise: Disguise, mask_variables: Callable[[str], str]) -> Step:
    def sent(text: str) -> str:
        return disguise.sent(mask_variables(text), origin)

    def got(text: str) -> str:
        return disguise.got(text, origin, step.line)

    def name(text: str) -> str:
        return disguise.fetched_only(text, origin)

    # The output comes first, since a made-up value goes by the place where it is first asked for.
    stdout, stderr = got(step.stdout), got(step.stderr)
    contents = {name(path): Content(got(each.text), each.size) for path, each in step.changes.contents.items()}
    return evolve(
        step,
        line=sent(step.line),
        cwd=name(step.cwd),
        env={variable: sent(value) for variable, value in step.env.items()},
        stdin=sent(step.stdin),
        stdout=stdout,
        stderr=stderr,
        changes=Changes(Changes(step.changes.files).map_texts(name).files, contents),
    )


def _steps_of(runs: Sequence[Run]) -> Iterator[Step]:
    return (step for run in runs for step in run.steps)


def _outputs_of(step: Step) -> list[str]:
    return [step.stdout, step.stderr, *(content.text for content in step.changes.contents.values())]
