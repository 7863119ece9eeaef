-- Sets a VM up as gopher-lua: authors get globals of their own, which the parts of the dialect fill.
local rt = ...

-- `opaque` has the metatables of the tables that stand for userdata.
rt.globals, rt.opaque = {}, {}
rt.lazily(rt, "hosts/vfox/dialect/wording", "reword")

rt.use("hosts/vfox/dialect/tables")
rt.use("hosts/vfox/dialect/base")
rt.use("hosts/vfox/dialect/strings")
rt.use("hosts/vfox/dialect/loading")
