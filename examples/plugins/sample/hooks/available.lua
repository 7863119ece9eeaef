local releases = require("releases")

function PLUGIN:Available()
    local result = {}
    for _, version in ipairs(releases.list()) do
        table.insert(result, { version = version })
    end
    return result
end
