-- The `html` module. Python numbers the nodes that it finds, and a selection is `{ page, first, count }` of those.
--
-- Plugins do the same thing to row after row, and a call into Python for each would cost more than the work. So a
-- question that keeps being asked is answered for the following nodes too, and those answers wait here.
local rt, python = ...
local setmetatable, type, text = setmetatable, type, rt.text
local methods, document_methods = {}, {}
local SELECTION, DOCUMENT = { __index = methods }, { __index = document_methods }
rt.opaque[SELECTION], rt.opaque[DOCUMENT] = true, true

local forgotten, parsed_size = {}, 0
local PAGE = {
    __gc = function(page)
        forgotten[#forgotten + 1] = page.handle
    end,
}

local function page_of(value, meta, name)
    return debug.getmetatable(value) == meta and value[1] or rt.bad_type(1, name, "userdata", value)
end

local function batch_size(answers)
    answers.misses = answers.misses + 1
    return answers.misses <= 4 and 1 or answers.misses <= 8 and 4 or 2 ^ 30
end

--- Fetches the text or an attribute of one node. In a table, the same column is `stride` nodes further on.
local function fetch_value(page, answers, attribute, node, stride)
    stride = answers.misses < 40 and stride or 1
    local values = python("values", page.handle, attribute, node, stride, batch_size(answers))
    for i = 1, #values do
        answers[node + (i - 1) * stride] = values[i]
    end
    return values[1]
end

local function search(selection, selector)
    local page, first, count = page_of(selection, SELECTION, "find"), selection[2], selection[3]
    selector = text(selector, 2, "find")
    if count ~= 1 then
        return python("find_in_all", page.handle, selector, first, count)
    end
    local starts = page.starts[selector] or { misses = 0, counts = {} }
    page.starts[selector] = starts
    local start, counts = python("find_in_each", page.handle, selector, first, batch_size(starts))
    for i = 1, #counts do
        starts[first + i - 1], starts.counts[first + i - 1], start = start, counts[i], start + counts[i]
    end
    return starts[first], counts[1]
end

function methods.find(selection, selector)
    local page, node = selection[1], selection[2]
    local starts = selection[3] == 1 and page.starts[selector]
    if starts and starts[node] then
        return setmetatable({ page, starts[node], starts.counts[node] }, SELECTION)
    end
    return setmetatable({ page, search(selection, selector) }, SELECTION)
end

local function eq(selection, index)
    local count = selection[3]
    if type(index) ~= "number" or index % 1 ~= 0 then
        index = rt.integer(index, 2, "eq")
    end
    if index < 0 then
        index = index + count
    end
    return setmetatable(
        { selection[1], selection[2] + index, index >= 0 and index < count and 1 or 0, count },
        SELECTION
    )
end
methods.eq = eq

function methods.first(selection)
    return eq(selection, 0)
end

function methods.last(selection)
    return eq(selection, -1)
end

function methods.text(selection)
    local page, node, count = selection[1], selection[2], selection[3]
    if count == 1 then
        return page.texts[node] or fetch_value(page, page.texts, false, node, selection[4] or 1)
    end
    return count == 0 and "" or python("joined_text", page_of(selection, SELECTION, "text").handle, node, count)
end

function methods.attr(selection, name)
    name = type(name) == "string" and name or text(name, 2, "attr")
    local page, node = selection[1], selection[2]
    if selection[3] == 0 then
        return nil
    end
    local answers = page.attributes[name] or { misses = 0 }
    local value = answers[node]
    if value == nil then
        page.attributes[name] = answers
        value = fetch_value(page, answers, name, node, selection[4] or selection[3])
    end
    return value or nil
end

function methods.html(selection)
    local page = page_of(selection, SELECTION, "html")
    return selection[3] == 0 and "" or python("html", page.handle, selection[2])
end

function methods.each(selection, visit)
    local page, before = page_of(selection, SELECTION, "each"), selection[2] - 1
    rt.check_function(visit, 2, "each")
    for index = 1, selection[3] do
        visit(index, setmetatable({ page, before + index, 1 }, SELECTION))
    end
end

function document_methods.find(document, selector)
    local page = page_of(document, DOCUMENT, "find")
    return setmetatable({ page, python("find_in_all", page.handle, text(selector, 2, "find")) }, SELECTION)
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
    local page = { handle = python("parse", source), starts = {}, texts = { misses = 0 }, attributes = {} }
    return setmetatable({ setmetatable(page, PAGE) }, DOCUMENT)
end

return {
    methods = methods,
    open = function()
        return { parse = parse }
    end,
}
