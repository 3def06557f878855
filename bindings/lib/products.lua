-- Products that come down to matmul and fused sums.

---@class clune.Context
local cl = require "clune"
---@class clune.Methods
local methods = require "clune.methods"
local check = require "lib.check"
local layout = require "lib.layout"

---Every element of `a` times every element of `b`, as a matrix.
---@param a clune.ArrayLike
---@param b clune.ArrayLike
---@return clune.Array
function methods.outer(a, b) return a:reshape { a.size, 1 } * b:reshape { b.size } end

---The cross products of vectors of 3 along an axis (the last).
---@param a clune.ArrayLike
---@param b clune.ArrayLike
---@param axis? integer
---@return clune.Array
function methods.cross(a, b, axis)
  local ndim = math.min(a.ndim, b.ndim)
  axis = axis and axis > 0 and check.axis(axis, math.max(a.ndim, b.ndim)) - math.max(a.ndim,
    b.ndim) - 1 or axis or -1
  for _, operand in ipairs { a, b } do
    check.that(-axis <= ndim and operand.shape[operand.ndim + 1 + axis] == 3, "each operand",
      "of size 3 along the axis", operand)
  end
  local u, v = a:unstack(axis), b:unstack(axis)
  return cl.stack({ u[2] * v[3] - u[3] * v[2], u[3] * v[1] - u[1] * v[3],
    u[1] * v[2] - u[2] * v[1] }, axis)
end

---The sum of a diagonal, as `diagonal` gives it: a number for a matrix.
---@param a clune.ArrayLike
---@param options? integer|{ offset?: integer, axes?: integer[] }
---@return any
function methods.trace(a, options)
  local sums = a:diagonal(options):sum(-1)
  return a.ndim == 2 and sums:item() or sums
end

---@param a clune.Array
---@param groups integer[][] of its axes
---@return clune.Array # with an axis for each group
local function grouped(a, groups)
  local shape = {}
  for k, axes in ipairs(groups) do shape[k] = layout.product(layout.pick(a.shape, axes)) end
  return a:transpose(layout.join(table.unpack(groups))):reshape(shape)
end

---Sums products over the last `axes` (2) of `a` and the first of `b`, or over a pair of lists of
---axes.
---@param a clune.ArrayLike
---@param b clune.ArrayLike
---@param summed? integer|table
---@return clune.Array
function methods.tensordot(a, b, summed)
  if type(summed) == "table" and summed.axes then summed = summed.axes end
  summed = summed or 2
  if math.type(summed) == "integer" then
    check.that(summed >= 0 and summed <= math.min(a.ndim, b.ndim), "the count of axes",
      "no more than each has", summed)
    local all = layout.others({}, a.ndim)
    summed = { layout.part(all, a.ndim - summed + 1, a.ndim),
      layout.others({}, summed --[[@as integer]]) }
  end
  check.that(type(summed) == "table" and #summed == 2, "the axes", "a count, or a pair of lists",
    summed)
  local of_a, of_b = check.axes(summed[1], a.ndim), check.axes(summed[2], b.ndim)
  local sizes, others = check.shape_text(layout.pick(a.shape, of_a)),
    check.shape_text(layout.pick(b.shape, of_b))
  if sizes ~= others then check.fail("the summed axes have sizes %s and %s", sizes, others) end
  local free_a, free_b = layout.others(of_a, a.ndim), layout.others(of_b, b.ndim)
  return grouped(a, { free_a, of_a }):matmul(grouped(b, { of_b, free_b }))
    :reshape(layout.join(layout.pick(a.shape, free_a), layout.pick(b.shape, free_b)))
end

---An array with a different letter for each axis.
---@class clune.einsum.Term
---@field array clune.Array
---@field letters string

---@param letters string
---@param letter string
---@return integer?
local function place_of(letters, letter) return (string.find(letters, letter, 1, true)) end

---@param letters string
---@param among string
---@return string # those that are among the others
---@return string # the rest
local function sift(letters, among)
  local inside, outside = "", ""
  for letter in string.gmatch(letters, ".") do
    if place_of(among, letter) then inside = inside .. letter else outside = outside .. letter end
  end
  return inside, outside
end

---@param term clune.einsum.Term
---@param letters string
---@return integer[]
local function axes_of(term, letters)
  local axes = {}
  for letter in string.gmatch(letters, ".") do axes[#axes + 1] = place_of(term.letters, letter) end
  return axes
end

---The axes that "..." stands for get digits, counted from the right.
---@param letters string
---@param count integer
---@return string
local function spell_out(letters, count)
  return (string.gsub(letters, "%.%.%.", string.sub("87654321", 9 - count), 1))
end

---Takes the diagonals of repeated letters, and broadcasts axes of size 1.
---@param term clune.einsum.Term
---@param sizes table<string, integer>
local function normalize(term, sizes)
  local shape = {}
  for letter in string.gmatch(term.letters, ".") do shape[#shape + 1] = sizes[letter] end
  term.array = term.array:broadcast_to(shape)
  while true do
    local first, last, letter = string.find(term.letters, "(.).-%1")
    if not first then return end
    term.array = term.array:diagonal { axes = { first, last } }
    term.letters = string.gsub(term.letters, letter, "", 2) .. letter
  end
end

---@param term clune.einsum.Term
---@param wanted string
---@return clune.einsum.Term
local function sum_out(term, wanted)
  local kept, summed = sift(term.letters, wanted)
  if summed == "" then return term end
  return { array = term.array:sum { axis = axes_of(term, summed), dtype = term.array.dtype },
    letters = kept }
end

---@param term clune.einsum.Term
---@param letters string all of its own, and more
---@return clune.Array
local function spread(term, letters)
  local array = term.array:transpose(axes_of(term, letters))
  for axis = 1, #letters do
    if not place_of(term.letters, string.sub(letters, axis, axis)) then
      array = array:expand_dims(axis)
    end
  end
  return array
end

---@param a clune.einsum.Term
---@param b clune.einsum.Term
---@param wanted string by later terms or the result
---@return clune.einsum.Term
local function contract(a, b, wanted)
  a, b = sum_out(a, wanted .. b.letters), sum_out(b, wanted .. a.letters)
  local shared, left = sift(a.letters, b.letters)
  local _, right = sift(b.letters, a.letters)
  local batch, summed = sift(shared, wanted)
  if summed == "" or (left == "" and right == "") then
    local all = a.letters .. right
    return sum_out({ array = spread(a, all) * spread(b, all), letters = all }, wanted)
  end
  local product = grouped(a.array, { axes_of(a, batch), axes_of(a, left), axes_of(a, summed) })
    :matmul(grouped(b.array, { axes_of(b, batch), axes_of(b, summed), axes_of(b, right) }))
  local shape = layout.join(layout.pick(a.array.shape, axes_of(a, batch .. left)),
    layout.pick(b.array.shape, axes_of(b, right)))
  return { array = product:reshape(shape), letters = batch .. left .. right }
end

---@param terms clune.einsum.Term[]
---@param output string
---@param first integer
---@param second integer
---@return string
local function wanted_beyond(terms, output, first, second)
  for k, term in ipairs(terms) do
    if k ~= first and k ~= second then output = output .. term.letters end
  end
  return output
end

---The pair whose result is the smallest.
---@param terms clune.einsum.Term[]
---@param output string
---@param sizes table<string, integer>
---@return integer, integer
local function cheapest_pair(terms, output, sizes)
  local best, least = { 1, 2 }, math.huge
  for first = 1, #terms do
    for second = first + 1, #terms do
      local size, pair = 1.0, terms[first].letters
        .. select(2, sift(terms[second].letters, terms[first].letters))
      for letter in string.gmatch((sift(pair, wanted_beyond(terms, output, first, second))), ".") do
        size = size * sizes[letter]
      end
      if size < least then best, least = { first, second }, size end
    end
  end
  return best[1], best[2]
end

---@param inputs string
---@param arrays clune.Array[]
---@return clune.einsum.Term[]
---@return table<string, integer> sizes
---@return integer # the most axes that "..." stands for
local function read_terms(inputs, arrays)
  local terms, sizes, most = {}, {}, 0
  for given in string.gmatch(inputs .. ",", "([^,]*),") do
    local array = arrays[#terms + 1]
    if not array then
      check.fail("the subscripts are for more than the %d arrays given", #arrays)
    end
    local spare = math.max(0, array.ndim - #string.gsub(given, "%.%.%.", "", 1))
    local letters = spell_out(given, spare)
    if #letters ~= array.ndim or string.find(letters, "%W") then
      check.fail("the subscripts '%s' do not fit shape %s", given, check.shape_text(array.shape))
    end
    for axis, size in ipairs(array.shape) do
      local letter = string.sub(letters, axis, axis)
      local known = sizes[letter] or 1
      if known ~= 1 and size ~= 1 and size ~= known then
        check.fail("subscript '%s' has sizes %d and %d", tonumber(letter) and "..." or letter,
          known, size)
      end
      sizes[letter] = size == 1 and known or size
    end
    terms[#terms + 1], most = { array = array, letters = letters }, math.max(most, spare)
  end
  if #terms < #arrays then
    check.fail("the subscripts are for %d arrays, got %d", #terms, #arrays)
  end
  return terms, sizes, most
end

---Without "->", the letters that occur once, in order.
---@param inputs string
---@return string
local function implied_output(inputs)
  local once = {}
  for letter in string.gmatch(inputs, "%a") do
    if select(2, string.gsub(inputs, letter, "")) == 1 then once[#once + 1] = letter end
  end
  table.sort(once, function(a, b) return string.byte(a) < string.byte(b) end)
  return "..." .. table.concat(once)
end

---Einstein's summation, as in NumPy: `einsum("ij,jk->ik", a, b)`. It always gives an array.
---@param subscripts string
---@param ... clune.Operand
---@return clune.Array
function cl.einsum(subscripts, ...)
  local arrays, text = { ... }, string.gsub(subscripts, "%s", "")
  local inputs, output = string.match(text, "^([%a.,]*)%->([%a.]*)$")
  inputs = inputs or string.match(text, "^[%a.,]*$")
  check.that(inputs and arrays[1], "the subscripts",
    "like 'ij,jk->ik', with an array for each part", subscripts)
  local dtype = cl.result_type(...)
  for k, value in ipairs(arrays) do arrays[k] = layout.array(value, dtype) end
  local terms, sizes, spare = read_terms(inputs, arrays)
  output = spell_out(output or implied_output(inputs), spare)
  for letter in string.gmatch(output, ".") do
    if not sizes[letter] or string.find(output, "(.).-%1") then
      check.fail("each subscript of the result must occur once there, and in an input; got '%s'",
        subscripts)
    end
  end
  for _, term in ipairs(terms) do
    if term.array.dtype ~= dtype then term.array = term.array:astype(dtype) end
    normalize(term, sizes)
  end
  while #terms > 1 do
    local first, second = cheapest_pair(terms, output, sizes)
    local wanted = wanted_beyond(terms, output, first, second)
    terms[first] = contract(terms[first], table.remove(terms, second), wanted)
  end
  local result = spread(sum_out(terms[1], output), output)
  return #arrays == 1 and result:copy() or result
end
