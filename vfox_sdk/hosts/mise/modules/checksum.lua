-- The `checksum` module.
local rt, python = ...
local values = rt.use("hosts/mise/values")

local function digest(path, algorithm)
    path = values.text(path, "argument #1 to digest")
    return python("digest", path, algorithm == nil and "sha256" or values.text(algorithm, "argument #2 to digest"))
end

local function verify(path, expected)
    return python("verify", values.text(path, "argument #1 to verify"), values.text(expected, "argument #2 to verify"))
end

return {
    open = function()
        return { digest = digest, verify = verify }
    end,
}
