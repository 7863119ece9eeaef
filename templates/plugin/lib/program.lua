-- Turns a download into a program that runs under its own name, and finds its folder again.
local config = require("config")
local patterns = require("patterns")
local shell = require("shell")

local program = {}

local USUAL_PATHS = { "{executable}", "bin/{executable}", "{stem}/{executable}", "{stem}/bin/{executable}", "{stem}" }
local DECOMPRESSORS = { gz = "gzip", xz = "xz", bz2 = "bzip2", zst = "zstd" }
-- A file in the install folder that names the program's folder, where that is neither the top nor bin.
local NOTE = "/.program-folder"

--- The start of a file, or nil. vfox opens a folder too, but can't read from it.
local function read_start(path)
    local file = io.open(path, "rb")
    if not file then
        return nil
    end
    local ok, text = xpcall(function()
        return file:read(4096)
    end, tostring)
    file:close()
    return ok and text or nil
end

local function executable()
    return patterns.fill(config.executable, {})
end

local function endings()
    return RUNTIME.osType == "windows" and { ".exe", ".cmd", ".bat" } or { "" }
end

local function decompress(ending, source, target)
    if RUNTIME.osType ~= "windows" then
        return shell.run(DECOMPRESSORS[ending] .. " -dc " .. shell.quote(source) .. " > " .. shell.quote(target))
    elseif ending ~= "gz" then
        error("Windows has nothing to unpack " .. source .. " with", 0)
    end
    -- stylua: ignore
    local script = table.concat({
        "$from = [IO.File]::OpenRead('" .. source:gsub("'", "''") .. "')",
        "$to = [IO.File]::Create('" .. target:gsub("'", "''") .. "')",
        "[IO.Compression.GZipStream]::new($from, [IO.Compression.CompressionMode]::Decompress).CopyTo($to)",
        "$to.Close()",
    }, "; ")
    shell.run('powershell -NoProfile -Command "' .. script .. '"')
end

--- Deals with a download that the host left as it was. Returns true if that was the bare program.
local function unpack_download(root, name)
    local download, target = root .. "/" .. name, root .. "/" .. executable() .. endings()[1]
    local ending = name:sub(#patterns.stem(name) + 2)
    if ending:find("^t") or ending == "7z" or ending == "zip" then
        shell.run("tar -xf " .. shell.quote(download) .. " -C " .. shell.quote(root))
        os.remove(download)
        return false
    elseif DECOMPRESSORS[ending:match("%w*$")] then
        decompress(ending:match("%w*$"), download, target)
        os.remove(download)
    elseif download ~= target then
        assert(os.rename(download, target))
    end
    return true
end

--- The program's path below `root` and its ending. A host may have removed the first folder of each path.
local function find(root, paths, values)
    for _, pattern in ipairs(paths) do
        local whole = patterns.fill(pattern, values, config.platforms[patterns.platform_name()])
        for _, path in ipairs({ whole, (whole:gsub("^[^/]*/", "")) }) do
            for _, ending in ipairs(endings()) do
                if read_start(root .. "/" .. path .. ending) then
                    return path, ending
                end
            end
        end
    end
end

--- Finishes an install in `root`. `download` has the `name` and the `url` of the file, and the `version`.
function program.set_up(root, download)
    -- mise keeps the file's name as the URL spells it.
    local name = read_start(root .. "/" .. download.name) and download.name or download.url:match("([^/?#]*)[^/]*$")
    local is_bare = read_start(root .. "/" .. name) and unpack_download(root, name)

    local values = { version = download.version, stem = patterns.stem(download.name), executable = executable() }
    local path, ending = find(root, patterns.platform().paths or config.paths or {}, values)
    if not path then
        path, ending = find(root, USUAL_PATHS, values)
    end
    if not path then
        return
    end
    local folder = path:match("^(.*/)") or ""
    local found, wanted = root .. "/" .. path .. ending, root .. "/" .. folder .. executable() .. ending
    if found ~= wanted then
        assert(os.rename(found, wanted))
    end
    if (is_bare or config.needs_chmod) and RUNTIME.osType ~= "windows" then
        shell.run("chmod +x " .. shell.quote(wanted))
    end
    if folder ~= "" and folder ~= "bin/" then
        local note = assert(io.open(root .. NOTE, "wb"))
        note:write(folder:sub(1, -2))
        note:close()
    end
end

--- The folder that holds the program of an installed version.
function program.folder(root)
    local noted = read_start(root .. NOTE)
    if noted then
        return root .. "/" .. noted
    end
    return find(root, { executable() }, {}) and root or root .. "/bin"
end

return program
