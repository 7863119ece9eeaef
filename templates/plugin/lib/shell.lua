local shell = {}

--- A path as one word of a command, for sh or for cmd.exe.
function shell.quote(path)
    if RUNTIME.osType == "windows" then
        return '"' .. path .. '"'
    end
    return "'" .. path:gsub("'", "'\\''") .. "'"
end

function shell.run(command)
    if os.execute(command) ~= 0 then
        error("this command failed: " .. command, 0)
    end
end

return shell
