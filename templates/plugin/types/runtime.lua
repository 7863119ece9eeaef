---@meta
-- Written by vfox-sdk, whose `update` keeps it current.

---@class vfox.Runtime
---@field osType string # `linux`, `darwin` or `windows`.
---@field archType string # On vfox: `amd64`, `arm64`, `386` or `arm`. On mise: `amd64`, `arm64`, or Rust's name, such as `x86`.
---@field version string # On vfox: vfox's version. On mise: Always `0.6.0`.
---@field pluginDirPath string
---@field envType? string # Only on mise. `gnu` or `musl` on Linux.

--- On vfox: Set once the plugin has loaded, so read it inside a hook. On mise: Set after `metadata.lua`. Read-only, and an unknown field raises.
---@type vfox.Runtime
RUNTIME = ...

---@type string
OS_TYPE = ...

---@type string
ARCH_TYPE = ...

--- Only on vfox.
---@type { userAgent: string }
VFOX_NAVIGATOR = ...

--- Only on vfox.
---@type fun(value: table)
printTable = ...
