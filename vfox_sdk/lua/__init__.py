"""The VM, the gopher-lua dialect and the built-in modules. Only this package imports lupa."""
