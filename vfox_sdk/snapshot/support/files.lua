-- A disk in memory. The plugin can read its own folder, and each change is only noted.
local import = ...
local streams, text, world = import("streams"), import("text"), import("world")
local real_open = io.open

local files = {}

local OS_RELEASE = 'NAME="Ubuntu"\nID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"\nVERSION_CODENAME=noble\n'

local function tidy(path)
    return (tostring(path):gsub("[/\\]+", "/"):gsub("(.)/$", "%1"))
end

--- Where a path in the plugin's folder really is. Nil for any other path.
function files.real_path(path)
    if not world.real_folder then
        -- The host is loading the plugin for the first time, and has yet to say from where.
        return not text.starts_with(tidy(path), world.SANDBOX) and path or nil
    end
    for _, folder in ipairs({ world.PLUGIN_FOLDER, world.real_folder }) do
        if text.starts_with(tidy(path), tidy(folder) .. "/") then
            return world.real_folder .. tidy(path):sub(#tidy(folder) + 1)
        end
    end
end

--- The content of a file on the real disk, or nil.
function files.read_real(path)
    local file = real_open(path, "rb")
    if not file then
        return nil
    end
    local content = file:read("*a")
    file:close()
    return content or ""
end

--- Makes a file from text or an open stream, or with `false` removes it.
function files.put(path, content)
    world.contents[tidy(path)] = content
end

local function is_folder(path)
    local prefix = tidy(path) .. "/"
    for _, folder in ipairs(world.folders) do
        if text.starts_with(folder.path .. "/", prefix) then
            return true
        end
    end
    for other, content in pairs(world.contents) do
        if content and text.starts_with(other, prefix) then
            return true
        end
    end
    return false
end

--- A file's content, "" for a folder, or nil.
local function content_of(path)
    local content, real_path = world.contents[tidy(path)], files.real_path(path)
    if type(content) == "table" then
        return streams.content(content)
    elseif content ~= nil then
        return content or nil
    elseif path == "/etc/os-release" then
        return world.os == "linux" and OS_RELEASE or nil
    elseif real_path then
        -- A checkout may have changed the line endings.
        content = files.read_real(real_path)
        return content and text.replace(content, "\r\n", "\n")
    end
    local is_assumed = world.given.files_exist and text.starts_with(tidy(path), world.SANDBOX)
    return (is_assumed or is_folder(path)) and "" or nil
end

local function missing(path)
    return world.note_cause(tostring(path) .. ": no such file or directory")
end

local function open(path, mode)
    mode = mode or "r"
    local content = content_of(path)
    if mode:find("^r") and not content then
        return nil, missing(path), 2
    elseif not mode:find("[wa+]") then
        return streams.open(content)
    end
    content = not mode:find("w") and content or ""
    local stream = streams.open(content)
    -- What it holds is known only when the call has ended.
    table.insert(world.effects, { write = path, stream = stream })
    files.put(path, stream)
    stream:seek(mode:find("a") and "end" or "set")
    return stream
end

-- A command that was not run, or an archive that was not unpacked, may have made the source. So these never fail.

local function copy(source, target)
    world.note_effect("copy", source, "to", target)
    files.put(target, content_of(source) or "")
    return true
end

local function move(source, target)
    world.note_effect("move", source, "to", target)
    local content = content_of(source) or ""
    files.put(source, false)
    files.put(target, content)
    return true
end

local function remove(path)
    world.note_effect("remove", path)
    files.put(path, false)
    return true
end

local function symlink(target, link)
    world.note_effect("link", link, "to", target)
    files.put(link, content_of(target) or "")
    return true
end

local function decompress(archive, folder, options)
    local stripped = type(options) == "table" and tonumber(options.strip_components) or 0
    world.note_effect(stripped > 0 and "unpack and strip" or "unpack", archive, "to", folder)
end

local function paths_like(pattern)
    local found = {}
    for _, path in ipairs(text.sorted_keys(world.contents)) do
        if world.contents[path] and path:find(pattern) then
            table.insert(found, path)
        end
    end
    return found
end

local function glob(wildcard)
    local patterns = { ["*"] = "[^/]*", ["?"] = "[^/]" }
    local pattern = tidy(wildcard):gsub("%p", function(character)
        return patterns[character] or ("%" .. character)
    end)
    return paths_like("^" .. pattern .. "$")
end

local function replace_mise_modules()
    require("archiver").decompress = decompress
    local file = require("file")
    file.move, file.symlink, file.glob = move, symlink, glob

    function file.read(path)
        return content_of(path) or world.raise(missing(path))
    end
    function file.exists(path)
        return content_of(path) ~= nil
    end
    function file.list(folder)
        return content_of(folder) and glob(folder .. "/*") or world.raise(missing(folder))
    end
    function file.stat(path)
        local content, is_dir = content_of(path), is_folder(path)
        local status = { size = #(content or ""), is_file = not is_dir, is_dir = is_dir, is_symlink = false }
        status.mode, status.modified, status.accessed = "755", os.time(), os.time()
        return content and status or nil
    end
    function file.join_path(...)
        local parts = {}
        for index = 1, select("#", ...) do
            local part = tostring((select(index, ...)))
            if part ~= "" then
                table.insert(parts, part)
            end
        end
        return table.concat(parts, "/")
    end
end

local function replace_vfox_modules()
    require("vfox.archiver").decompress = decompress
    local fs = require("fs")
    fs.copy, fs.move, fs.remove, fs.symlink = copy, move, remove, symlink
end

--- Lua that the plugin loads from its made-up folder comes from the real one.
local function redirect_loading()
    for _, name in ipairs({ "dofile", "loadfile" }) do
        local load_file = _G[name]
        _G[name] = function(path)
            return load_file(files.real_path(path) or path)
        end
    end
    local real_require = require
    function _G.require(name)
        if world.real_folder and package.path:find("sandbox", 1, true) then
            local patterns = text.split(package.path, ";")
            for index, pattern in ipairs(patterns) do
                patterns[index] = files.real_path(pattern) or pattern
            end
            package.path = table.concat(patterns, ";")
        end
        return real_require(name)
    end
end

--- Replaces every function that reaches the disk.
function files.install()
    io.open, os.rename, os.remove = open, move, remove
    function io.lines(path)
        return streams.open(content_of(path) or error(missing(path), 2)):lines()
    end
    function io.close(stream)
        return stream == nil or stream:close()
    end
    function io.tmpfile()
        return streams.open("")
    end
    for name, stream in pairs({ input = { "stdin", "r" }, output = { "stdout", "w" } }) do
        local field, mode = stream[1], stream[2]
        io[name] = function(file)
            io[field] = type(file) == "string" and assert(open(file, mode)) or file or io[field]
            return io[field]
        end
    end
    function io.read(...)
        return io.stdin:read(...)
    end
    function io.write(...)
        return io.stdout:write(...)
    end
    function os.tmpname()
        world.temp_names = world.temp_names + 1
        return world.SANDBOX .. "/tmp/file" .. world.temp_names
    end
    redirect_loading()
    if world.host == "mise" then
        replace_mise_modules()
    else
        replace_vfox_modules()
    end
end

return files
