"""A plugin's tests, as data about what it does today. `docs/existing-plugin.md` is the guide.

| Module | Its job |
|---|---|
| `cases`, `conditions` | The file of cases, and a trial as that file has it |
| `outcomes` | What a case expects of a call, and how two outcomes differ |
| `repeating` | Lives a case again, on the recording. That is all that `plugin test` needs |
| `taking` | `snapshot_plugin`, in the steps below |
| `observing` | Takes the plugin through its lives, and records what it is answered |
| `shortening`, `cutting`, `answers` | The upstream's answers, cut down to what the plugin needs |
| `problems` | What stops a snapshot, and what it only names |
| `choosing`, `expectations` | Which of the observed lives become cases, and what those expect |
| `folder`, `diffs` | The snapshot's own files, how they changed, and how they are replaced |
"""
