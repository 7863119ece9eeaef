-- `vfox-sdk update` maintains this file, and keeps your edits.
-- The steps of an install that mise does for a tool plugin, and leaves to a backend.
-- luacheck: read globals RUNTIME
local archiver = require("archiver")
local cmd = require("cmd")
local file = require("file")
local patterns = require("patterns")
local program = require("program")

local backend = {}

--- Makes a name the value of {tool} in the config's patterns.
function backend.select(tool)
    if not tool:find("^%w[%w._%-]*$") then
        error("a tool's name has only letters, digits, dots, hyphens and underscores, unlike " .. tool, 0)
    end
    patterns.values.tool = tool
end

--- mise gives Lua no way to hash a file, so the system's own program does it.
local function hash_command(path, algorithm)
    if RUNTIME.osType == "windows" then
        return "certutil -hashfile " .. program.quote(path) .. " " .. algorithm:upper()
    end
    local hasher = RUNTIME.osType == "darwin" and "openssl " .. algorithm or algorithm .. "sum"
    return hasher .. " < " .. program.quote(path)
end

function backend.verify(path, algorithm, checksum)
    if not cmd.exec(hash_command(path, algorithm)):lower():find(checksum, 1, true) then
        error(path .. " does not have the published " .. algorithm .. " checksum " .. checksum, 0)
    end
end

--- Unpacks an archive into `folder`, without its only top folder if it has one. Any other file is moved there.
function backend.unpack(path, name, folder)
    local is_archive = name:find("%.zip$") or name:find("%.tar%.[gx]z$") or name:find("%.tar%.bz2$")
    if not is_archive then
        return file.move(path, file.join_path(folder, name))
    end
    archiver.decompress(path, path .. ".unpacked")
    local entries = file.list(path .. ".unpacked")
    if #entries == 1 and file.stat(entries[1]).is_dir then
        entries = file.list(entries[1])
    end
    for _, entry in ipairs(entries) do
        file.move(entry, file.join_path(folder, entry:match("[^/\\]+$")))
    end
end

return backend
