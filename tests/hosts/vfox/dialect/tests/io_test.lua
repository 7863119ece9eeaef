dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "expect.lua")))

-- Writing, seeking and reading
local path = os.tmpname()
local file = assert(io.open(path, "w+"))
same("userdata", type(file))
same("file", io.type(file))
same("file", tostring(file))
same("nil", io.type({}))
same("true", file:write("1.5 rest\n", ("x"):rep(5000), "\n", 0.1 + 0.2))
same("true", file:flush())
same("0", file:seek("set"))
same("1.5,, rest", file:read("*n", 0, "*l"))
local lengths = {}
for line in file:lines() do
    lengths[#lengths + 1] = #line
end
same("4096,904,19", unpack(lengths))
same("nil", file:read("*n"))
file:seek("set")
same("1.5 rest", file:lines()())
same("xx", file:read(2))
fails("invalid option", file.seek, file, "middle")
same("true", file:close())
same("closed file", io.type(file))
same("file (closed)", tostring(file))
fails("already closed", file.close, file)
fails("file is closed", file.read, file)
fails("invalid option", io.open, path, "r+b")

-- A file that is open for reading
file = io.open(path)
same("nil,file " .. path .. " is opened for only reading.,1", file:write("x"))
file:close()

-- The default input and output
io.output(path)
io.write("2.5")
io.flush()
same("nil", (io.output():read()))
io.close()
io.input(path)
same("2.5 rest", io.read())
same("4096", #io.lines()(io.input()))
io.close(io.input())
fails("no such file", io.input, path .. ".missing")
same("", io.lines(path .. ".missing"))

-- A folder opens, and fails when it is read.
local folder = assert(io.open(path:match("^(.*)[/\\]")))
fails("directory", folder.read, folder, 1)
same("true", os.remove(path))
same("nil", (os.rename(path, path)))

file = io.tmpfile()
file:write("abc")
same("1", file:seek("set", 1))
same("bc", file:read("*a"))

-- `os` and random numbers
same("mon Friday Jan 02 Jan 70 03:04 UTC 03/04/05 AM %j 5 %", os.date("!%a %A %b %c %x %p %j %w %%", 97445))
local date = os.date("!*t", 97445)
same("year month day hour min sec wday yday isdst", keys(date))
same("6", date.wday)
same("0", date.yday)
same("86400", os.time({ year = 2024, month = 13, day = "02" }) - os.time({ year = 2025, month = 1, day = 1 }))
same("2", os.difftime(5, 3))
same("false", os.setlocale())
same("true", os.setenv("A", "1"))
same("nil", (os.setenv("A=", "1")))
math.randomseed(1)
same("1", math.random(1))
same("4", math.random(4, 4))
same("true", math.random() < 1)
fails("", math.random, 0)
printTable({ nested = { 1 } })
