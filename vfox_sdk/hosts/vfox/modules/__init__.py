"""The modules that vfox gives to plugins. Each `.lua` part calls the `Services` of the `.py` beside it."""
