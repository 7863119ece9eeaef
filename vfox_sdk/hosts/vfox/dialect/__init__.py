"""gopher-lua's standard library on Lua 5.2. Each `.lua` part calls the `Services` of the `.py` beside it."""
