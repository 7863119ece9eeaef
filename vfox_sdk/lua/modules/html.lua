-- The `html` module. A selection is `{ document, number }`; Python holds its nodes under that number.
--
-- Plugins do the same thing to row after row, and a call into Python for each would cost more than the work. So an
-- operation that keeps being asked for is done for the following selections too, and its answers wait here.
local rt, python = ...
local setmetatable, raw_metatable, type, text = setmetatable, debug.getmetatable, type, rt.text
local methods, document_methods = {}, {}
local SELECTION, DOCUMENT = { __index = methods }, { __index = document_methods }
rt.opaque[SELECTION], rt.opaque[DOCUMENT] = true, true

local forgotten, parsed_size = {}, 0
local PAGE = {
    __gc = function(page)
        forgotten[#forgotten + 1] = page.handle
    end,
}

local function ask(selection, operation, argument)
    if raw_metatable(selection) ~= SELECTION then
        rt.bad_type(1, operation, "selection", selection)
    end
    local page, number = selection[1], selection[2]
    local answers = page[operation][argument] or { misses = 0 }
    page[operation][argument], answers.misses = answers, answers.misses + 1
    local batch = answers.misses <= 3 and 1 or answers.misses <= 6 and 8 or 2 ^ 30
    local found, count = python("answer", page.handle, operation, argument, number, batch)
    if count then
        for offset = 0, count - 1 do
            answers[number + offset] = found + offset
        end
    else
        for offset = 0, #found - 1 do
            answers[number + offset] = found[offset + 1]
        end
    end
    return answers[number]
end

--- The answer that waits for a selection, or else a new one. `check` vets an argument that has none yet.
local function answer(selection, operation, argument, check)
    local answers = raw_metatable(selection) == SELECTION and selection[1][operation][argument]
    local found = answers and answers[selection[2]]
    if found == nil or not answers then
        return ask(selection, operation, check and check(argument, 2, operation) or argument)
    end
    return found
end

function methods.find(selection, selector)
    local number = answer(selection, "find", selector, text)
    return setmetatable({ selection[1], number }, SELECTION)
end

function methods.eq(selection, index)
    local number = answer(selection, "eq", index, rt.integer)
    return setmetatable({ selection[1], number }, SELECTION)
end

local eq = methods.eq

function methods.first(selection)
    return eq(selection, 0)
end

function methods.last(selection)
    return eq(selection, -1)
end

function methods.text(selection)
    return answer(selection, "text", true)
end

function methods.html(selection)
    return answer(selection, "html", true)
end

function methods.attr(selection, name)
    return answer(selection, "attr", name, text) or nil
end

function methods.each(selection, visit)
    local span, page = answer(selection, "each", true), selection[1]
    rt.check_function(visit, 2, "each")
    local first = span[1] - 1
    for index = 1, span[2] do
        visit(index, setmetatable({ page, first + index }, SELECTION))
    end
end

local find = methods.find

function document_methods.find(document, selector)
    if raw_metatable(document) ~= DOCUMENT then
        rt.bad_type(1, "find", "document", document)
    end
    return find(setmetatable({ document[1], 0 }, SELECTION), selector)
end

local function parse(source)
    source = text(source, 1, "parse")
    -- Lua's collector can't see the memory that pages hold in Python.
    parsed_size = parsed_size + #source + 20000
    if parsed_size > 4e6 then
        parsed_size = 0
        collectgarbage()
    end
    while forgotten[1] do
        python("forget", table.remove(forgotten))
    end
    local page = { handle = python("parse", source), find = {}, eq = {}, text = {}, html = {}, attr = {}, each = {} }
    return setmetatable({ setmetatable(page, PAGE) }, DOCUMENT)
end

return {
    open = function()
        return { parse = parse }
    end,
}
