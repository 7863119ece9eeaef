"""From observed lives to cases. What they expect comes from the recording, so it has no more secrets than that."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ..model.errors import UnmatchedError
from ..model.secret_options import secret_options
from ..model.secrets import Secrets
from ..observe import Call, Life, Observations
from ..plugin.settings import read_settings
from ..system.origins import ignored_by_git
from ..system.recording.replayer import Replayer
from .cases import Cases, Run
from .choosing import case_name, choose_lives
from .conditions import given_of, trial_of
from .observing import Inputs
from .outcomes import expected_calls, outcomes_of
from .problems import find_outage
from .repeating import Repeater, open_repeater


def make_cases(observations: Observations, answers: Replayer, inputs: Inputs) -> tuple[Cases, list[str]]:
    """The cases, and a note for each life that would deserve one and can't have it."""
    secrets = Secrets()
    secrets.learn_named({**inputs.env, **secret_options(inputs.options)})

    def masked(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {masked(key): masked(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(masked, value))
        return observations.redact(secrets.redact(value)) if isinstance(value, str) else value

    read = {name for record in observations.records for call in record.calls for name in call.variables_read}
    # The PATH is this machine's, and no program is looked for on it in a test.
    env = {name: masked(value) for name, value in sorted(inputs.env.items()) if name in read and name != "PATH"}
    hooks = {record.host.name: sorted(record.definitions) for record in observations.records}
    cases = Cases(hooks, env, masked(inputs.options), [])

    lives, runs, notes = list(choose_lives(observations)), [], []
    namesakes: Counter[object] = Counter()
    for record in observations.records:
        start = partial(open_repeater, observations.directory, cases, answers, record.host.name, timeout=inputs.timeout)
        with start() as repeater, start() as elsewhere:
            for life in (life for life in lives if life.trial.host_name == record.host.name):
                name, platform = masked(case_name(life, record)), life.trial.platform
                namesakes[place := (name, record.host.name, platform)] += 1
                name += f" ({namesakes[place]})" if namesakes[place] > 1 else ""
                trial = trial_of(masked(given_of(life.trial)), record.host.name, platform)
                run = _unanswered(life) or _with_expectations(Run(name, trial, {}), life, repeater, elsewhere)
                if isinstance(run, Run):
                    runs.append(run)
                elif not trial.has_made_up_tool:
                    notes.append(masked(f"left out {name} on {platform}: {run}"))
    return cases._replace(all_runs=runs), notes


def _unanswered(life: Life) -> str | None:
    for call in expected_calls(life):
        if isinstance(call.error, UnmatchedError):
            return "the recording has no answer to it"
        if outage := find_outage(call):
            return f"the upstream did not answer it: {outage.problem}"
    return None


def _with_expectations(run: Run, life: Life, repeater: Repeater, elsewhere: Repeater) -> Run | str:
    """The run with what it does on the recording, or why that can't be expected. `elsewhere` has other folders."""
    repeated = repeater.live(run.trial)
    if any(again.error and not call.error for call, again in zip(life.calls, repeated.calls, strict=False)):
        return "it does not reach its end on the recording, which has stand-ins for its secrets"
    if local := next((file for call in repeated.calls for file in _local_files(call, repeater.directory)), None):
        return f"it reads {local}, which is not in the repository and may hold secrets"
    run = run._replace(expected=outcomes_of(repeated, repeater.directory))
    if run.expected != outcomes_of(life, repeater.directory) and elsewhere.repeat(run).difference:
        return "its outcome depends on chance"
    return run


def _local_files(call: Call, directory: str) -> Iterator[Path]:
    """The files that an env hook read, and that neither the recording nor the plugin's repository has."""
    copy = Path(call.root, "project")
    for file in map(Path, call.files_fetched):
        if file.is_relative_to(copy) and (project := read_settings(directory).project):
            folder, name = Path(project), file.relative_to(copy)
        elif file.is_relative_to(directory):
            folder, name = Path(directory), file.relative_to(directory)
        else:
            if not file.is_relative_to(Path(call.root).parent):
                yield file
            continue
        if (folder / name).exists() and ignored_by_git(folder, [name.as_posix()]):
            yield folder / name
