-- What is known of a Lua kernel's integers, which spares checks and lets them work in 32 bits.
--
-- A bound is a symbol plus an offset. A symbol is an integer argument of the kernel, or ZERO.
-- Translation may claim what holds for the present arguments; each call tests those claims.

---@alias clune.kernel.Bounds table<string, integer> offsets by symbol; all of them hold

---@class clune.kernel.Range
---@field lows clune.kernel.Bounds
---@field highs clune.kernel.Bounds

---@class clune.kernel.Claims
---@field symbols table<string, integer> their present values
---@field gaps table<string, clune.kernel.Bounds> x + gaps[x][y] <= y
---@field sizes table<string, string[]> arrays of under 2^31 elements, with their lengths

local ranges = {}

local ZERO = "0"
-- Together they keep a bounded integer within 32 bits.
local MOST_SYMBOL, MOST_OFFSET = 1 << 30, 1 << 29
local unknown = { lows = {}, highs = {} }

---@return clune.kernel.Claims
function ranges.start_claims() return { symbols = { [ZERO] = 0 }, gaps = {}, sizes = {} } end

---@param claims clune.kernel.Claims
---@param x string
---@param gap integer
---@param y string
local function claim(claims, x, gap, y)
  claims.gaps[x] = claims.gaps[x] or {}
  claims.gaps[x][y] = math.max(claims.gaps[x][y] or gap, gap)
end

---@param constant integer
---@return clune.kernel.Range?
function ranges.of_constant(constant)
  if constant < -MOST_OFFSET or constant > MOST_OFFSET then return nil end
  return { lows = { [ZERO] = constant }, highs = { [ZERO] = constant } }
end

---@param claims clune.kernel.Claims?
---@param symbol string
---@param value integer
---@param is_size boolean whether it cannot be negative
---@return clune.kernel.Range?
function ranges.of_argument(claims, symbol, value, is_size)
  if not claims or value < -MOST_SYMBOL or value > MOST_SYMBOL then return nil end
  claims.symbols[symbol] = value
  claim(claims, symbol, -MOST_SYMBOL, ZERO)
  if not is_size then claim(claims, ZERO, -MOST_SYMBOL, symbol) end
  return { lows = { [symbol] = 0, [ZERO] = is_size and 0 or nil }, highs = { [symbol] = 0 } }
end

---Whether the array has under 2^31 elements.
---@param claims clune.kernel.Claims?
---@param name string
---@param shape integer[]
---@return boolean
function ranges.claim_small(claims, name, shape)
  local size, lengths = 1.0, {}
  for axis, length in ipairs(shape) do
    size, lengths[axis] = size * math.max(length, 1), name .. "_n" .. axis
  end
  if not claims or size >= 2 ^ 31 then return false end
  claims.sizes[name] = lengths
  return true
end

---From the lowest of one range to the highest of another.
---@param from clune.kernel.Range?
---@param to clune.kernel.Range?
---@return clune.kernel.Range
function ranges.between(from, to)
  return { lows = (from or unknown).lows, highs = (to or unknown).highs }
end

---@param range clune.kernel.Range?
---@return boolean
function ranges.is_narrow(range)
  return range ~= nil and next(range.lows) ~= nil and next(range.highs) ~= nil
end

---Adds to `bounds`, keeping the tighter: the greater where `side` is 1, the lesser where it is -1.
---@param bounds clune.kernel.Bounds
---@param more clune.kernel.Bounds
---@param shift integer? nothing adds none
---@param side integer
---@return clune.kernel.Bounds
local function tighten(bounds, more, shift, side)
  for symbol, offset in next, shift and more or {} do
    offset = offset + shift
    if math.abs(offset) <= MOST_OFFSET and side * (offset - (bounds[symbol] or offset)) >= 0 then
      bounds[symbol] = offset
    end
  end
  return bounds
end

---@param old clune.kernel.Bounds
---@param new clune.kernel.Bounds
---@param side integer
---@param widens boolean? whether a bound that would be loosened is dropped, so that loops settle
---@return clune.kernel.Bounds # `old` itself if all of it holds
local function loosen(old, new, side, widens)
  local bounds, is_kept = {}, true
  for symbol, offset in next, old do
    local holds = new[symbol] ~= nil and side * (new[symbol] - offset) >= 0
    bounds[symbol], is_kept =
      holds and offset or not widens and new[symbol] or nil, is_kept and holds
  end
  return is_kept and old or bounds
end

---@param old clune.kernel.Range?
---@param new clune.kernel.Range?
---@param widens boolean?
---@return clune.kernel.Range? # `old` itself if it covers `new`
function ranges.join(old, new, widens)
  if not old then return nil end
  local lows = loosen(old.lows, (new or unknown).lows, 1, widens)
  local highs = loosen(old.highs, (new or unknown).highs, -1, widens)
  return lows == old.lows and highs == old.highs and old or { lows = lows, highs = highs }
end

---Both ranges, given that a + gap <= b.
---@param a clune.kernel.Range?
---@param gap integer
---@param b clune.kernel.Range?
---@return clune.kernel.Range, clune.kernel.Range
function ranges.order(a, gap, b)
  a, b = a or unknown, b or unknown
  return { lows = a.lows, highs = tighten(tighten({}, a.highs, 0, -1), b.highs, -gap, -1) }, {
    lows = tighten(tighten({}, b.lows, 0, 1), a.lows, gap, 1),
    highs = b.highs,
  }
end

---Whether a + gap <= b, which it claims if that depends on the arguments.
---@param claims clune.kernel.Claims?
---@param a clune.kernel.Range?
---@param gap integer
---@param b clune.kernel.Range?
---@return boolean
function ranges.prove(claims, a, gap, b)
  local best ---@type { x: string, y: string, gap: integer, slack: integer }?
  for x, high in next, (a or unknown).highs do
    for y, low in next, (b or unknown).lows do
      local needed = high + gap - low
      if x == y and needed <= 0 then return true end
      local slack = claims and claims.symbols[y] - claims.symbols[x] - needed or -1
      if slack > (best and best.slack or -1) then
        best = { x = x, y = y, gap = needed, slack = slack }
      end
    end
  end
  if claims and best then claim(claims, best.x, best.gap, best.y) end
  return best ~= nil
end

---Of a + b, or with a `sign` of -1 of a - b. Only narrow integers are sure not to wrap.
---@param a clune.kernel.Range?
---@param b clune.kernel.Range?
---@param sign integer
---@return clune.kernel.Range?
function ranges.add(a, b, sign)
  if not (a and b and ranges.is_narrow(a) and ranges.is_narrow(b)) then return nil end
  local function side_of(own, other, side)
    local bounds = tighten({}, own, other[ZERO] and sign * other[ZERO], side)
    if sign > 0 then return tighten(bounds, other, own[ZERO], side) end
    for symbol, offset in next, own do
      tighten(bounds, { [ZERO] = offset }, other[symbol] and -other[symbol], side)
    end
    return bounds
  end
  return {
    lows = side_of(a.lows, sign > 0 and b.lows or b.highs, 1),
    highs = side_of(a.highs, sign > 0 and b.highs or b.lows, -1),
  }
end

---Of a * b, if claims that hold for the present arguments keep it narrow.
---@param claims clune.kernel.Claims?
---@param a clune.kernel.Range?
---@param b clune.kernel.Range?
---@param factor integer? b, if it is a constant
---@return clune.kernel.Range?
function ranges.multiply(claims, a, b, factor)
  local function is_within(range, most)
    return ranges.prove(claims, range, 0, ranges.of_constant(most))
      and ranges.prove(claims, ranges.of_constant(-most), 0, range)
  end
  if not (a and b and ranges.is_narrow(a) and ranges.is_narrow(b)) then return nil end
  -- Half of the room is left for what is added to the product.
  local most = MOST_OFFSET // 2
  local of_b = factor and math.max(math.abs(factor), 1) or math.floor(math.sqrt(most))
  if not (is_within(b, of_b) and is_within(a, most // of_b)) then return nil end
  local is_natural = (a.lows[ZERO] or -1) >= 0 and (b.lows[ZERO] or -1) >= 0
  return {
    lows = { [ZERO] = is_natural and a.lows[ZERO] * b.lows[ZERO] or -most },
    highs = { [ZERO] = most },
  }
end

---Of the lesser of two integers, or with `is_max` the greater.
---@param claims clune.kernel.Claims?
---@param a clune.kernel.Range?
---@param b clune.kernel.Range?
---@param is_max boolean
---@return clune.kernel.Range
function ranges.extreme(claims, a, b, is_max)
  a, b = a or unknown, b or unknown
  local either, both, side =
    is_max and "lows" or "highs", is_max and "highs" or "lows", is_max and 1 or -1
  local range = { lows = {}, highs = {} }
  tighten(tighten(range[either], a[either], 0, side), b[either], 0, side)
  tighten(range[both], loosen(a[both], b[both], -side), 0, -side)
  -- A bound of one operand bounds the result if the other cannot pass it.
  for _, pair in ipairs { { a, b }, { b, a } } do
    for symbol, offset in next, pair[1][both] do
      local bound = { lows = { [symbol] = offset }, highs = { [symbol] = offset } }
      local lower, upper = is_max and pair[2] or bound, is_max and bound or pair[2]
      if (symbol == ZERO) ~= is_max and ranges.prove(claims, lower, 0, upper) then
        tighten(range[both], bound.lows, 0, -side)
      end
    end
  end
  return range
end

---Claims by the places of a kernel's arguments, where 0 is ZERO.
---@class clune.kernel.Tests
---@field terms integer[] x, gap and y for each
---@field sizes integer[] the first and the last of each array's lengths

---@param claims clune.kernel.Claims
---@param names string[] of the kernel's arguments, in order
---@return clune.kernel.Tests
function ranges.tests_of(claims, names)
  local places, terms, sizes = { [ZERO] = 0 }, {}, {}
  for place, name in ipairs(names) do
    places[name] = place
  end
  for x, gaps in next, claims.gaps do
    for y, gap in next, gaps do
      table.move({ places[x], gap, places[y] }, 1, 3, #terms + 1, terms)
    end
  end
  for _, lengths in next, claims.sizes do
    table.move({ places[lengths[1]], places[lengths[#lengths]] }, 1, 2, #sizes + 1, sizes)
  end
  return { terms = terms, sizes = sizes }
end

---@param tests clune.kernel.Tests
---@param arguments any[]
---@return boolean
function ranges.hold(tests, arguments)
  local terms, sizes = tests.terms, tests.sizes
  for k = 1, #terms, 3 do
    -- As floats, so that no sum wraps.
    if (arguments[terms[k]] or 0) + 0.0 + terms[k + 1] > (arguments[terms[k + 2]] or 0) then
      return false
    end
  end
  for k = 1, #sizes, 2 do
    local size = 1.0
    for place = sizes[k], sizes[k + 1] do
      size = size * math.max(arguments[place], 1)
    end
    if size >= 2 ^ 31 then return false end
  end
  return true
end

return ranges
