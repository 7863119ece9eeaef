"""The one Lua front end: translation, coverage, mutation and the source rules all read its tree."""
