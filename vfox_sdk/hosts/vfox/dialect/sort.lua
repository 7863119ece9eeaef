-- `table.sort`. As in Go, a short list gets an insertion sort, which is stable. Ranges are [low, high).
local rt = ...
local tables = rt.tables

local function insertion_sort(items, less, low, high)
    for i = low + 1, high - 1 do
        local item, j = items[i], i
        while j > low and less(item, items[j - 1]) do
            items[j], items[j - 1] = items[j - 1], item
            j = j - 1
        end
    end
end

local function natural(a, b)
    return a < b
end

local function sort(t, ...)
    tables.check(t, "sort")
    local less = select("#", ...) > 0 and rt.check_function((...), 2, "sort") or natural
    local items, size = t, rawlen(t)
    if tables.sparse_tables[t] then
        -- A plain copy has the nils too, and no metatable.
        items, size = {}, rt.use("hosts/vfox/dialect/sparse_tables").array_size(t)
        for i = 1, size do
            items[i] = rawget(t, i)
        end
    end
    if size <= 12 then
        insertion_sort(items, less, 1, size + 1)
    elseif less == natural and rt.use("hosts/vfox/dialect/sparse_tables").is_all(items, size, "string") then
        -- Nobody can tell equal strings apart, so any sort gives Go's order.
        table.sort(items)
    else
        rt.use("hosts/vfox/dialect/quicksort")(items, less, size, insertion_sort)
    end
    if not rawequal(items, t) then
        for i = 1, size do
            rawset(t, i, items[i])
        end
    end
end

return { sort = sort }
