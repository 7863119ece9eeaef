"""Write a plugin's tests from what it does today. `docs/existing-plugin.md` is the guide.

| Module | Its job |
|---|---|
| `taking` | `snapshot_plugin`: the steps below, in order |
| `observing` | Calls the hooks against the upstream, and records its answers |
| `problems` | The outages that stop a snapshot, and the crashes that it only names |
| `answers` | The upstream's answers as fixtures |
| `expectations` | From the observed calls to expectations, through the next four |
| `choosing` | Which calls deserve a case, and what it gives the hook |
| `trials` | Makes those calls again as the test will, and runs the finished test |
| `outcomes` | Which outcomes may be expected |
| `masking` | What must not be stored |
| `cases` | Merges the expectations of hosts and platforms |
| `rendering`, `lua_text` | The test's text |
| `folder`, `diffs` | The snapshot's own files, how they changed, and how they are replaced |
| `support/` | The Lua that is copied beside the test, and runs its cases |
"""

from .results import Change as Change, Snapshot as Snapshot
from .taking import snapshot_plugin as snapshot_plugin
