local ALGORITHMS = { [32] = "md5", [40] = "sha1", [64] = "sha256", [128] = "sha512" }

local function algorithm_of(text)
    return text:find("^%x+$") and ALGORITHMS[#text]
end

--- The checksum on a line, and the name beside it: in BSD's form, or with the name before or after it.
local function read_line(line)
    local label, name, digest = line:match("^([%w%-]+) ?%((.+)%) ?= ?(%x+)$")
    if label then
        -- Other algorithms have checksums of the same lengths.
        return label:lower():gsub("^sha2%-", "sha"):gsub("%-", "") == algorithm_of(digest) and digest, name
    end
    -- sha256sum starts a line with a backslash if the name has one.
    local first, rest = line:gsub("^[Ss][Hh][Aa]%d+[%s:]+", ""):match("^\\?([^%s:=]*)[%s*:=]*(.*)")
    if algorithm_of(first) then
        -- Some lists give the file's size before its name.
        return first, (rest:gsub("^%d+%s+", ""))
    end
    return algorithm_of(rest) and rest, first
end

--- The longest checksum that a text gives for `asset`. A lone one needs no name, and in its own file may have any.
local function checksum_in(text, asset, is_own)
    local found, count, lone = nil, 0, nil
    -- A byte-order mark may come first.
    for line in text:gsub("^[\128-\255]+", ""):gmatch("%S[^\r\n]*") do
        local digest, name = read_line(line:match("^.*%S"))
        if digest then
            count, lone = count + 1, (is_own or name == "" or name == "-") and digest
            if name:gsub("^.*[/\\]", "") == asset and #digest > #(found or "") then
                found = digest
            end
        end
    end
    return found or (count == 1 and lone)
end
