"""Take a plugin through its life, across hosts, platforms, versions and faults, and keep what happened.

    observations = observe(directory, hosts, http=transport, stages=("install", "lifecycle", "faults"))
    for record in observations.records:
        for call in record.calls:
            print(record.host.name, call.platform, call.hook, call.verdict, call.result or call.error)

| Module | Its job |
|---|---|
| `trial`, `call`, `record` | What is to be tried, and what came of it |
| `runner`, `life`, `watching` | One trial's life on the host's own installer, with each call kept |
| `world`, `files`, `folders`, `upstream` | What the plugin can reach in it |
| `answers`, `commands`, `expected_output`, `guessing` | What is made up where there is no real answer |
| `shells`, `disk` | What a command's line needs of a real package, and leaves there |
| `verdicts`, `settling`, `untried` | How each call went, and what a stopped one needs |
| `stages`, `study`, `installs`, `lifecycle`, `repeats`, `probes` | Which trials there are |

No command runs unless the caller allows it, and no hook changes a file outside a temporary folder.
"""

from .call import Call as Call, CommandRun as CommandRun, Exchange as Exchange
from .observer import observe as observe, open_runner as open_runner
from .record import HostRecord as HostRecord, Life as Life, Observations as Observations, Probe as Probe
from .trial import SPACED_FOLDER as SPACED_FOLDER, STAGES as STAGES, Fault as Fault, Place as Place, Stage as Stage
