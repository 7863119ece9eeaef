-- The `html` module. Python parses and searches, and gives a number to each node that it finds.
--
-- A selection is a range of those numbers. Its fields start with `_`, so that they hide no method:
--   _page     the page, which holds what Python has answered so far
--   _first    the number of its first node
--   _count    how many nodes it has
--   _stride   for one cell of a row, how many cells that has: the same column is that many numbers further on
--
-- Plugins do the same thing to row after row, and a call into Python for each would cost more than the work. So a
-- question that keeps being asked is answered for the following nodes too, and those answers wait in the page.
local rt, python = ...
local setmetatable, type, text = setmetatable, type, rt.text

local function userdata_meta(methods)
    local meta = { __index = methods, __len = rt.refuse_length }
    function meta.__newindex()
        rt.fail("attempt to index a non-table object(userdata)")
    end
    rt.opaque[meta] = true
    return meta
end

local methods, document_methods = {}, {}
local SELECTION, DOCUMENT = userdata_meta(methods), userdata_meta(document_methods)

local function page_of(value, meta, name)
    return debug.getmetatable(value) == meta and value._page or rt.bad_type(1, name, "userdata", value)
end

local function new_selection(page, first, count)
    return setmetatable({ _page = page, _first = first, _count = count }, SELECTION)
end

-- Answers are kept by the node's number, in a table that also counts how often Python was asked.

local ALL_THAT_FOLLOW = 2 ^ 30
-- After this many misses, the guess that a column is wanted was wrong.
local MOST_MISSES_BY_STRIDE = 40

--- For how many nodes to ask: one at first, and more when the question keeps coming.
local function batch_size(answers)
    answers.misses = answers.misses + 1
    if answers.misses <= 4 then
        return 1
    end
    return answers.misses <= 8 and 4 or ALL_THAT_FOLLOW
end

--- Fetches an attribute of a node, or its text if `attribute` is false.
local function fetch_value(page, answers, attribute, node, stride)
    stride = answers.misses < MOST_MISSES_BY_STRIDE and stride or 1
    local values = python("values", page.handle, attribute, node, stride, batch_size(answers))
    for i = 1, #values do
        answers[node + (i - 1) * stride] = values[i]
    end
    return values[1]
end

--- Gives the first number and the count of the matches below a selection.
local function search(selection, selector)
    local page, node = page_of(selection, SELECTION, "find"), selection._first
    selector = text(selector, 2, "find")
    if selection._count ~= 1 then
        return python("find_in_all", page.handle, selector, node, selection._count)
    end
    local answers = page.searches[selector] or { misses = 0, firsts = {}, counts = {} }
    page.searches[selector] = answers
    local firsts, counts = answers.firsts, answers.counts
    local first, batch_counts = python("find_in_each", page.handle, selector, node, batch_size(answers))
    for i = 1, #batch_counts do
        firsts[node + i - 1], counts[node + i - 1] = first, batch_counts[i]
        first = first + batch_counts[i]
    end
    return firsts[node], counts[node]
end

function methods.find(selection, selector)
    local page, node = selection._page, selection._first
    local answers = selection._count == 1 and page.searches[selector]
    local first = answers and answers.firsts[node]
    if first then
        return setmetatable({ _page = page, _first = first, _count = answers.counts[node] }, SELECTION)
    end
    return new_selection(page, search(selection, selector))
end

local function eq(selection, index)
    local count = selection._count
    if type(index) ~= "number" or index % 1 ~= 0 then
        index = rt.integer(index, 2, "eq")
    end
    if index < 0 then
        index = index + count
    end
    local size = index >= 0 and index < count and 1 or 0
    local cell = { _page = selection._page, _first = selection._first + index, _count = size, _stride = count }
    return setmetatable(cell, SELECTION)
end
methods.eq = eq

function methods.first(selection)
    return eq(selection, 0)
end

function methods.last(selection)
    return eq(selection, -1)
end

function methods.text(selection)
    local page, node, count = selection._page, selection._first, selection._count
    if count == 1 then
        return page.texts[node] or fetch_value(page, page.texts, false, node, selection._stride or 1)
    end
    return count == 0 and "" or python("joined_text", page_of(selection, SELECTION, "text").handle, node, count)
end

function methods.attr(selection, name)
    name = type(name) == "string" and name or text(name, 2, "attr")
    local page, node = selection._page, selection._first
    if selection._count == 0 then
        return nil
    end
    local answers = page.attributes[name] or { misses = 0 }
    local value = answers[node]
    if value == nil then
        page.attributes[name] = answers
        value = fetch_value(page, answers, name, node, selection._stride or selection._count)
    end
    return value or nil
end

function methods.html(selection)
    local page = page_of(selection, SELECTION, "html")
    return selection._count == 0 and "" or python("html", page.handle, selection._first)
end

function methods.each(selection, visit)
    local page, before = page_of(selection, SELECTION, "each"), selection._first - 1
    rt.check_function(visit, 2, "each")
    for index = 1, selection._count do
        visit(index, setmetatable({ _page = page, _first = before + index, _count = 1 }, SELECTION))
    end
end

function document_methods.find(document, selector)
    local page = page_of(document, DOCUMENT, "find")
    return new_selection(page, python("find_in_page", page.handle, text(selector, 2, "find")))
end

-- The handles of pages that were collected. A finalizer may run at any moment, so it must not call Python.
local collected = {}
local PAGE = {
    __gc = function(page)
        collected[#collected + 1] = page.handle
    end,
}

-- Lua's collector can't see the memory that pages hold in Python, so it is run after so many bytes of HTML.
local BYTES_BETWEEN_COLLECTIONS, BYTES_OF_AN_EMPTY_PAGE = 4e6, 20000
local parsed_bytes = 0

local function forget_collected_pages(new_bytes)
    parsed_bytes = parsed_bytes + new_bytes + BYTES_OF_AN_EMPTY_PAGE
    if parsed_bytes > BYTES_BETWEEN_COLLECTIONS then
        parsed_bytes = 0
        collectgarbage()
    end
    while #collected > 0 do
        python("forget", table.remove(collected))
    end
end

local function parse(source)
    source = text(source, 1, "parse")
    forget_collected_pages(#source)
    local page = { handle = python("parse", source), searches = {}, texts = { misses = 0 }, attributes = {} }
    return setmetatable({ _page = setmetatable(page, PAGE) }, DOCUMENT)
end

return {
    open = function()
        return { parse = parse }
    end,
}
