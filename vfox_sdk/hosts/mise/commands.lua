-- Commands and environment variables, for `os`, `io.popen`, and the modules `cmd` and `env`.
local rt, python = ...
local values = rt.use("hosts/mise/values")
local part = {}

function part.execute(line)
    if line == nil then
        return 1
    end
    return python("execute", values.text(line, "argument #1 to os.execute"))
end

function part.getenv(name)
    return python("getenv", values.text(name, "argument #1 to os.getenv"))
end

function part.setenv(name, value)
    name, value = values.text(name, "argument #1 to env.setenv"), values.text(value, "argument #2 to env.setenv")
    if name == "" or string.find(name, "[=%z]") or string.find(value, "%z") then
        values.abort("env.setenv got a name or value that no variable can have")
    end
    python("setenv", name, value)
end

function part.popen(line, input)
    return python("popen", line, input)
end

function part.exit(status)
    local message = "os.exit(" .. (tonumber(status) or 0) .. ") called"
    -- As on vfox, a test can catch it.
    if rt.test_code then
        rt.fail(message, "exit")
    end
    values.stop(message .. ", which ends mise", "exit")
end

--- The locale belongs to the whole process, so it stays "C".
function part.setlocale(locale)
    return (locale == nil or locale == "C" or locale == "POSIX" or locale == "") and "C" or nil
end

local function read_options(name, options)
    local cwd, given, variables = values.to_text(options.cwd), options.env, {}
    for key, value in next, type(given) == "table" and given or {} do
        variables[values.text(key, "name in the env of " .. name)] = values.text(value, "value in the env of " .. name)
    end
    local timeout = options.timeout
    if timeout ~= nil then
        timeout = (type(timeout) == "string" or type(timeout) == "number") and tonumber(timeout)
        if not (timeout and timeout > 0 and timeout < 2 ^ 64) then
            values.fail("the timeout of " .. name .. " must be a positive number of seconds", "crash")
        end
    end
    return cwd, variables, timeout
end

--- `cmd.exec` or `cmd.stream`, by `kind`.
function part.run(kind, ...)
    local name, count, line, options = "cmd." .. kind, select("#", ...), ...
    if count < 1 or count > 2 then
        values.fail(name .. " takes 1 or 2 arguments: (command) or (command, options)", "crash")
    end
    line = values.any_text(line, "argument #1 to " .. name)
    if count == 2 and type(options) ~= "table" then
        values.abort("the options of " .. name .. " are " .. values.type_name(options) .. ", and not a table")
    end
    return python(kind, line, read_options(name, options or {}))
end

return part
