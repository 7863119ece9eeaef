"""Call a plugin's hooks in confinement, across hosts, platforms, versions and faults, and keep what happened.

    observations = observe(directory, hosts, http=transport, stages=("install", "lifecycle", "faults"))
    for record in observations.records:
        for call in record.calls_in("install"):
            print(record.host.name, call.platform, call.context, call.result or call.error)

No command runs, and no file changes outside a temporary folder. This layer judges nothing: `record.py` describes what
it gives, and `stages.py` which calls it makes.
"""

from .observer import observe as observe
from .record import (
    Call as Call,
    CommandRun as CommandRun,
    Exchange as Exchange,
    HostRecord as HostRecord,
    Observations as Observations,
    Probe as Probe,
)
from .trial import SPACED_FOLDER as SPACED_FOLDER, STAGES as STAGES, Fault as Fault, Place as Place, Stage as Stage
