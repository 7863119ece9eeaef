"""Running the Lua tests of a plugin, and reporting on them."""
