-- What a test's helper tells us. `package.loaded` has it as "vfox-sdk.runner", and `report_case` as "vfox-sdk.reporter".
local rt, python = ...
local plain_text = rt.plain_text
local part = {}

--- Whether to run the case.
function part.start_case(name)
    return python("start_case", plain_text(name))
end

function part.report_case(name, failure)
    python("report_case", plain_text(name), failure ~= nil and failure ~= false and plain_text(failure))
end

--- A command that a stand-in answered.
function part.note_command(line, status)
    python("note_command", plain_text(line), plain_text(status))
end

--- Variables that a stand-in for `os.getenv` gives, of which some may be secrets.
function part.note_environment(variables)
    local texts = {}
    for name, value in next, variables do
        texts[plain_text(name)] = plain_text(value)
    end
    python("note_environment", texts)
end

return part
