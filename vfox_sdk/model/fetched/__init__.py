"""Whatever an env hook fetches is secret. This package tells its values from its names and its structure.

| Module | Its job |
|---|---|
| `words` | What a word is, and which words are public |
| `documents` | The names and the values of a text in any format |
| `values` | The secret words of a run, and texts with others in their place |
| `made_up` | A value of the same kind that says nothing about the real one |
"""
