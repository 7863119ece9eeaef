"""The modules that mise gives a plugin. Each is a Lua part whose `open` returns the module."""
