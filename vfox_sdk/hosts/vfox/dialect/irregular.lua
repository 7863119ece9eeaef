-- Until `check/instruments.lua` has moved to `inspection.lua`.
return (...).use("hosts/vfox/dialect/sparse_tables")
