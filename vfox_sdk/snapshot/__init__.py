"""Write a plugin's tests from what it does today. `docs/existing-plugin.md` is the guide.

| Module | Its job |
|---|---|
| `taking` | `snapshot_plugin`: the steps below, in order |
| `answers` | Observes the plugin against the upstream, and keeps the answers as a recording |
| `problems` | The outages that stop a snapshot, and the crashes that it only names |
| `choosing` | Which of the observed calls become cases |
| `trials` | Makes those calls again as the test will, and runs the finished test |
| `outcomes` | Which outcomes may be expected, and with what masked |
| `rendering`, `lua_text` | The test's text |
| `folder` | The snapshot's own files, and how they are replaced |
| `support/` | The Lua that is copied beside the test, and runs its cases |
"""

from .results import Change as Change, Snapshot as Snapshot
from .taking import snapshot_plugin as snapshot_plugin
