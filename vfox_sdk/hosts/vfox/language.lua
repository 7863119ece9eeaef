-- Sets a VM up as gopher-lua, the Lua of vfox. Authors get globals of their own, which the parts of the dialect fill.
--
-- These are the members that the dialect adds to `rt`, beyond those that `lua/runtime.lua` lists.
--
-- From this file:
--   opaque                       the metatables of the tables that stand for userdata, as a set
-- From `dialect/values.lua`:
--   type_of(value)               the type that authors see
--   number_text(number)          a number as gopher-lua writes it
-- From `dialect/arguments.lua`. Each fails at the author's line, and names the argument's position and the function:
--   text(value, position, name)                      a string, or a number as one
--   optional_text(value, position, name, default)    a string, or `default` for nil
--   integer(value, position, name, default)          a number without its fraction, or `default` for nil
--   check_function(value, position, name)            a function
--   check_count(count, name, ...)                    fails if there are fewer than `count` arguments
--   bad_type(position, name, wanted, value)          always fails
--   refuse_length()                                  always fails: the `__len` of a table that stands for userdata
-- From `dialect/tables.lua`, which lists them:
--   tables                       gopher-lua's key order and lengths
-- From `dialect/base.lua`:
--   print(text)                  writes to the plugin's output
-- From `dialect/libraries.lua`:
--   file_meta, stdin, stdout     the metatable of files, and the two files that `io` starts with
-- From `dialect/loading.lua`:
--   load_file(path)              an author's file as a function, or nil and why not
local rt = ...

rt.globals, rt.opaque = {}, {}
rt.lazily(rt, "hosts/vfox/dialect/wording", "reword")

-- Each part builds on those before it.
rt.use("hosts/vfox/dialect/values")
rt.use("hosts/vfox/dialect/arguments")
rt.use("hosts/vfox/dialect/tables")
rt.use("hosts/vfox/dialect/base")
rt.use("hosts/vfox/dialect/strings")
rt.use("hosts/vfox/dialect/math")
rt.use("hosts/vfox/dialect/libraries")
rt.use("hosts/vfox/dialect/loading")
