local h, t = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "made_up.lua")))
local program = require("program")

local ROOT, QUOTED = "/it's here", "'/it'\\''s here"

--- Sets up a download in a made-up folder that has these files. Gives the commands, and the files that are left.
local function set_up(name, names, status, url)
    local files = {}
    for _, each in ipairs(names) do
        files[ROOT .. "/" .. each] = "content"
    end
    h.files(files)
    local open = io.open
    h.replace(io, "open", function(path, mode)
        local function write(_, text)
            files[path] = text
        end
        return mode == "wb" and { write = write, close = tostring } or open(path)
    end)
    h.replace(os, "rename", function(from, to)
        files[to], files[from] = files[from], nil
        return true
    end)
    h.replace(os, "remove", function(path)
        files[path] = nil
    end)
    local commands = h.commands(status)
    -- As on mise. The links that only vfox needs are tried on real files, in test_installs.py.
    h.replace(_G, "VFOX_NAVIGATOR", nil)
    program.set_up(ROOT, { name = name, url = url or "https://a.test/" .. name:gsub("%+", "%%2B"), version = "1.0" })
    local left = {}
    for path in pairs(files) do
        table.insert(left, path:sub(#ROOT + 2))
    end
    table.sort(left)
    return commands, left
end

h.cases(function(case)
    case("leaves an unpacked archive alone, and finds the program at its top or in bin", function()
        h.equal({ set_up("a.zip", { "tool" }) }, { {}, { "tool" } })
        h.equal(program.folder(ROOT), ROOT)
        h.equal({ set_up("a.zip", { "bin/tool" }) }, { {}, { "bin/tool" } })
        h.equal(program.folder(ROOT), ROOT .. "/bin")
    end)

    case("finds a deeper program of another name, with or without the archive's first folder", function()
        t.configure({ paths = { "top/{os}-{version}/{stem}" } })
        h.equal({ set_up("a.tar.gz", { "linux-1.0/a" }) }, { {}, { ".program-folder", "linux-1.0/tool" } })
        h.equal(program.folder(ROOT), ROOT .. "/linux-1.0")
        set_up("a.tar.gz", { "top/linux-1.0/a" })
        h.equal(program.folder(ROOT), ROOT .. "/top/linux-1.0")
    end)

    case("names a bare program and gives it execute permission", function()
        for _, saved_as in ipairs({ "tool-1.0+1", "tool-1.0%2B1" }) do
            h.equal({ set_up("tool-1.0+1", { saved_as }) }, { { "chmod +x " .. QUOTED .. "/tool'" }, { "tool" } })
        end
        h.fails("this command failed: chmod +x ", function()
            set_up("tool", { "tool" }, 1)
        end)
    end)

    case("gives execute permission where the archive does not", function()
        t.configure({ needs_chmod = true })
        for _, path in ipairs({ "tool", "bin/tool", "a/tool" }) do
            h.equal(set_up("a.zip", { path }), { "chmod +x " .. QUOTED .. "/" .. path .. "'" })
        end
    end)

    for ending, command in pairs({ gz = "gzip", xz = "xz", bz2 = "bzip2", zst = "zstd" }) do
        case("decompresses a bare ." .. ending, function()
            local commands, left = set_up("a." .. ending, { "a." .. ending, "tool" })
            h.equal(commands[1], command .. " -dc " .. QUOTED .. "/a." .. ending .. "' > " .. QUOTED .. "/tool'")
            h.equal(left, { "tool" })
        end)
    end

    case("unpacks an archive that the host does not know", function()
        for _, name in ipairs({ "a.tar", "a.tar.zst", "a.7z" }) do
            local commands, left = set_up(name, { name, "a/bin/tool" })
            h.equal(commands, { "tar -xf " .. QUOTED .. "/" .. name .. "' -C " .. QUOTED .. "'" })
            h.equal(left, { ".program-folder", "a/bin/tool" })
        end
    end)

    case("takes the ending from the download's name, where its link has none", function()
        local commands, left = set_up("a.tar.gz", { "stable", "bin/tool" }, 0, "https://a.test/stable#/a.tar.gz")
        h.equal(commands, { "tar -xf " .. QUOTED .. "/a.tar.gz' -C " .. QUOTED .. "'" })
        h.equal(left, { "bin/tool" })
    end)

    case("uses only what Windows has", function()
        h.platform("windows", "amd64")
        h.equal({ set_up("a.exe", { "a.exe" }) }, { {}, { "tool.exe" } })
        h.equal({ set_up("a.zip", { "a.cmd" }) }, { {}, { "tool.cmd" } })
        h.equal({ set_up("a.zip", { "a.bat" }) }, { {}, { "tool.bat" } })
        local untar = [[%SystemRoot%\System32\tar.exe -xf "/it's here/a.7z" -C "/it's here"]]
        h.equal(set_up("a.7z", { "a.7z", "tool.exe" }), { untar })
        local command = set_up("a.exe.gz", { "a.exe.gz", "tool.exe" })[1]
        assert(command:find([[^powershell .*Read%('/it''s here/a%.exe%.gz'%).*'/it''s here/tool%.exe'.*Close%(%)"$]]))
        assert(command:find("; %[IO%.Compression%.GZipStream%]"))
        h.fails("Windows has nothing to unpack /it's here/a.xz with", function()
            set_up("a.xz", { "a.xz" })
        end)
    end)
end)
