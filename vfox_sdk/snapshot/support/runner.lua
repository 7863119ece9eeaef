-- Runs the cases of tests/snapshot_test.lua. It is plain Lua, which vfox's own `plugin test` runs too.
local support_folder = debug.getinfo(1, "S").source:gsub("[^/\\]+$", "")
local folder = support_folder:gsub("support[/\\]$", "")
local load_file, imported = loadfile, {}

--- Like `require` for the files beside this one, which stay out of the plugin's sight.
local function import(name)
    imported[name] = imported[name] or assert(load_file(support_folder .. name .. ".lua"))(import, folder)
    return imported[name]
end

-- vfox-sdk offers these, to select cases and to report each one. vfox's own runner does not.
local runner, report = package.loaded["vfox-sdk.runner"], package.loaded["vfox-sdk.reporter"]

local calls, differences = import("calls"), import("differences")
local text, world = import("text"), import("world")
local snapshot = { import = import, failures = {}, lists = {} }

local ADVICE = "If the change is intended, run `vfox-sdk plugin snapshot` and review the diff."

--- Loads the plugin, on `settings.platform`. Each call has the variables `settings.env`, and `settings.options`.
function snapshot.load(settings)
    snapshot.plugin = import("loading").load(settings)
end

--- A long list, from its own file in tests/snapshot.
function snapshot.list(name)
    snapshot.lists[name] = snapshot.lists[name] or assert(load_file(folder .. name))()
    return snapshot.lists[name]
end

--- The outcome of one call.
function snapshot.call(hook, given, platform, replies)
    return calls.make(snapshot.plugin, hook, given, platform, replies)
end

local function applies(case, expected)
    return (expected.host or world.host) == world.host and snapshot.plugin[case.hook] ~= nil
end

--- What is wrong with one expectation, for the first of its platforms on which anything is.
local function find_problem(case, expected)
    for _, platform in ipairs(expected.on) do
        local actual = snapshot.call(case.hook, case.given or {}, platform, expected.commands)
        -- vfox's own runner may put other words before an error.
        if not runner and actual.error and expected.error and text.fits(actual.error, text.CAUSE .. expected.error) then
            actual.error = expected.error
        end
        local lines = differences.between(case.hook, actual, expected)
        if #lines > 0 then
            return "on " .. platform .. ", " .. table.concat(lines, "\n  ")
        end
    end
end

--- Calls `case.hook` with `case.given` on each platform that `case.expect` names.
function snapshot.case(name, case)
    local expectations = {}
    for _, expected in ipairs(case.expect) do
        expectations[#expectations + 1] = applies(case, expected) and expected or nil
    end
    if #expectations == 0 or (runner and not runner.start_case(name)) then
        return
    end
    -- No call follows a problem, so that the last requests, which a failure shows, are those that led to it.
    local problem, failure = nil, nil
    for _, expected in ipairs(expectations) do
        problem = problem or find_problem(case, expected)
    end
    if problem then
        local place = debug.getinfo(2, "Sl")
        local advice = #snapshot.failures == 0 and "\n" .. ADVICE or ""
        failure = place.source .. ":" .. place.currentline .. ": " .. problem .. advice
        table.insert(snapshot.failures, name .. ": " .. failure)
    end
    if report then
        report(name, failure)
    end
end

--- Fails the file if any case has failed.
function snapshot.finish()
    if #snapshot.failures > 0 then
        error(table.concat(snapshot.failures, "\n"), 0)
    end
end

return snapshot
