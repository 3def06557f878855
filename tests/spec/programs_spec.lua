-- labels: seeded lengthy
-- Random programs of views, arithmetic, joins, gathers, reductions, writes and collections. Each runs
-- fused, unfused and compiled, and all must give the same bits: on integers, NumPy's.
local T = require "support"

local function new_program(seed, rows, columns)
  local state = seed
  local program = { lua = {}, python = {}, variables = {}, rows = rows, columns = columns }

  function program.random(limit)
    state = state * 6364136223846793005 + 1442695040888963407
    return (state >> 33) % limit + 1
  end

  function program.add(lua, python)
    table.insert(program.lua, lua)
    table.insert(program.python, python)
  end

  function program.define(height, width, lua, python)
    local name = ("v[%d]"):format(#program.variables + 1)
    table.insert(program.variables, { name = name, height = height, width = width })
    program.add(name .. " = " .. lua, name .. " = " .. python)
  end

  return program
end

-- `count` of `length` elements, in Lua and in NumPy.
local function span(program, length, count)
  local step = program.random(3) == 1 and math.min(2, (length - 1) // math.max(1, count - 1)) or 1
  step = math.max(step, 1)
  local first = program.random(length - (count - 1) * step)
  local last = first + (count - 1) * step
  if program.random(6) > 1 then
    return ("{%d, %d, %d}"):format(first, last, step), ("%d:%d:%d"):format(first - 1, last, step)
  end
  return ("{%d, %d, %d}"):format(last, first, -step),
    ("%d:%s:%d"):format(last - 1, first > 1 and first - 2 or "", -step)
end

local function pick(program, height, width)
  local fitting = {}
  for _, variable in ipairs(program.variables) do
    if not variable.dropped and variable.height >= height and variable.width >= width then
      fitting[#fitting + 1] = variable
    end
  end
  -- Recent variables are the likeliest to be pending, or to share a storage.
  return fitting[math.max(program.random(#fitting), program.random(#fitting))]
end

local function view(program, height, width)
  local turned = program.random(8) == 1 and height <= program.columns and width <= program.rows
  if turned then height, width = width, height end
  local variable = pick(program, height, width)
  local lua, python = variable.name, variable.name
  if variable.height > height or variable.width > width then
    local down, down_python = span(program, variable.height, height)
    local across, across_python = span(program, variable.width, width)
    lua, python = ("%s[{%s, %s}]"):format(lua, down, across), ("%s[%s, %s]"):format(python, down_python, across_python)
  end
  if turned then return lua .. ":transpose()", python .. ".T" end
  return lua, python
end

local function random_shape(program)
  local choice = program.random(4)
  if choice == 1 then return program.random(3), program.random(3) end
  if choice == 2 then return program.rows - program.random(2), program.columns - program.random(2) end
  return program.rows, program.columns
end

local function expression(program, height, width)
  local left, left_python = view(program, height, width)
  local choice, number = program.random(6), program.random(9)
  if choice == 1 then return ("%s * %d"):format(left, number), ("%s * %d"):format(left_python, number) end
  if choice == 2 then
    return ("%s:roll(%d, 2)"):format(left, number), ("np.roll(%s, %d, 1)"):format(left_python, number)
  end
  local right, right_python = view(program, choice == 3 and 1 or height, width)
  return left .. " + " .. right, left_python .. " + " .. right_python
end

-- Each takes a shape, and gives an expression of it in Lua and in NumPy.
local compounds = {}

local function compound(program, height, width, depth)
  if depth == 0 then
    local lua, python = (program.random(3) == 1 and view or expression)(program, height, width)
    return "(" .. lua .. ")", "(" .. python .. ")"
  end
  local lua, python = compounds[program.random(#compounds)](program, height, width, function(rows, columns)
    return compound(program, rows, columns, program.random(depth) - 1)
  end)
  return "(" .. lua .. ")", "(" .. python .. ")"
end

local function both(lua, python, ...)
  local for_lua, for_python = {}, {}
  for k, part in ipairs { ... } do for_lua[k], for_python[k] = part[1], part[2] end
  return lua:format(table.unpack(for_lua)), python:format(table.unpack(for_python))
end

function compounds.concat(program, height, width, part)
  local axis, shape = program.random(2), { height, width }
  if shape[axis] == 1 then return part(height, width) end
  local first, second = { height, width }, { height, width }
  first[axis] = program.random(shape[axis] - 1)
  second[axis] = shape[axis] - first[axis]
  return both("cl.concat({%s, %s}, %d)", "np.concatenate([%s, %s], %d)", { part(first[1], first[2]) },
    { part(second[1], second[2]) }, { axis, axis - 1 })
end

function compounds.stack(program, height, width, part)
  local axis = program.random(3)
  return both("cl.stack({%s, %s}, %d):max{axis = %d}", "np.stack([%s, %s], %d).max(%d)", { part(height, width) },
    { part(height, width) }, { axis, axis - 1 }, { axis, axis - 1 })
end

function compounds.gather(program, height, width, part)
  local step, rows = program.random(99), program.random(program.rows)
  return both("%s[cl.range(1, %d) * %d %% %d + 1]", "%s[np.arange(1, %d + 1) * %d %% %d]", { part(rows, width) },
    { height, height }, { step, step }, { rows, rows })
end

function compounds.reduce(program, height, width, part)
  local axis, name = program.random(3), ({ "sum", "sum", "min" })[program.random(3)]
  local source = { part(axis == 2 and height or program.rows, axis == 1 and width or program.columns) }
  return both("%s - %s:%s{axis = %s, keepdims = true, dtype = dtype}", "%s - %s.%s(%s, keepdims=True).astype('int32')",
    { part(height, width) }, source, { name, name }, axis == 3 and { "'all'", "None" } or { axis, axis - 1 })
end

function compounds.reshape(_, height, width, part)
  return both("%s:transpose():reshape{%d, -1} * 3", "%s.T.reshape(%d, -1) * 3", { part(height, width) },
    { height, height })
end

function compounds.slice(program, height, width, part)
  local down, down_python = span(program, program.rows, height)
  local across, across_python = span(program, program.columns, width)
  return both("%s[{%s, %s}] * 2", "%s[%s, %s] * 2", { part(program.rows, program.columns) }, { down, down_python },
    { across, across_python })
end

function compounds.pad(program, height, width, part)
  local mode = ({ "constant", "edge", "wrap", "symmetric" })[program.random(4)]
  local down, down_python = span(program, height + 4, height)
  local across, across_python = span(program, width + 4, width)
  return both("%s:pad(2, {mode = '%s'})[{%s, %s}] + 1", "np.pad(%s, 2, '%s')[%s, %s] + 1", { part(height, width) },
    { mode, mode }, { down, down_python }, { across, across_python })
end

function compounds.roll(program, height, width, part)
  local shift, axis = program.random(9) - 5, program.random(2)
  return both("%s:roll(%d, %d) + 1", "np.roll(%s, %d, %d) + 1", { part(height, width) }, { shift, shift },
    { axis, axis - 1 })
end

for k, name in ipairs { "roll", "concat", "stack", "gather", "reduce", "reduce", "reshape", "slice", "pad" } do
  compounds[k] = compounds[name]
end

local function statement(program)
  local height, width = random_shape(program)
  local choice = program.random(12)
  if choice <= 4 then return program.define(height, width, expression(program, height, width)) end
  local lua, python = view(program, height, width)
  if choice == 5 then return program.define(height, width, lua .. "[{{}}]", python) end
  if choice == 6 then return program.define(height, width, lua .. ":copy()", python .. ".copy()") end
  if choice <= 8 then
    local source, source_python = (choice == 7 and view or expression)(program, height, width)
    return program.add(("%s:assign(%s)"):format(lua, source), ("%s[...] = (%s).copy()"):format(python, source_python))
  end
  local row, column, number = program.random(height), program.random(width), program.random(99)
  local at, at_python = ("[{%d, %d}]"):format(row, column), ("[%d, %d]"):format(row - 1, column - 1)
  if choice == 9 then return program.add(lua .. at .. " = " .. number, python .. at_python .. " = " .. number) end
  if choice == 10 then return program.add(("%s:fill(%d)"):format(lua, number), python .. "[...] = " .. number) end
  if choice == 11 then
    return program.add("v[1][{1, 1}] = " .. lua .. at, "v[1][0, 0] = " .. python .. at_python)
  end
  local variable = pick(program, 1, 1)
  if variable == program.variables[1] then return program.add("collectgarbage()", "pass") end
  variable.dropped = true
  program.add(variable.name .. (number % 2 == 0 and ":free()" or " = nil collectgarbage('step')"), "pass")
end

local function graph_statement(program)
  local height, width = random_shape(program)
  local choice = program.random(5)
  if choice == 1 then return statement(program) end
  local lua, python = compound(program, height, width, program.random(2))
  if choice > 2 then return program.define(height, width, lua .. ":copy()", python .. ".copy()") end
  local target, target_python = view(program, height, width)
  program.add(("%s:assign(%s)"):format(target, lua), ("%s[...] = %s.copy()"):format(target_python, python))
end

-- A write to most of a variable, and then copies and fills of its rows and columns.
local function stencil_statement(program)
  local rows, columns = program.rows, program.columns
  local name, source, source_python = pick(program, rows, columns).name, expression(program, rows - 2, columns - 2)
  program.add(("%s[{{2, -2}, {2, -2}}] = %s"):format(name, source), ("%s[1:-1, 1:-1] = %s"):format(name, source_python))
  for _ = 2, program.random(6) do
    local from, to, way = program.random(3), program.random(3), program.random(3)
    local lua = ({ "%s[%d] = %s[%d]", "%s[{{}, %d}] = %s[{{}, %d}]", "%s[%d] = #%s + %d" })[way]
    local python = ({ "%s[%d - 1] = %s[%d - 1]", "%s[:, %d - 1] = %s[:, %d - 1]", "%s[%d - 1] = len(%s) + %d" })[way]
    program.add(lua:format(name, to, name, from), python:format(name, to, name, from))
  end
  statement(program)
end

-- Variables that feed one another and are seldom read, so that graphs grow until they are cut.
local function loop_statement(program)
  local variables, choice = program.variables, program.random(40)
  local function recent() return variables[math.max(1, #variables + 1 - program.random(3))].name end
  local stale = variables[#variables - 3]
  if stale and not stale.dropped and choice > 4 then
    stale.dropped = true
    program.add(stale.name .. (choice % 2 == 0 and ":free()" or " = nil"), "pass")
  end
  if choice == 1 then
    local name = recent()
    return program.add(name .. "[{1, 1}] = 5", name .. "[0, 0] = 5")
  end
  local code = ("%s * 3 + %s"):format(recent(), recent())
  program.define(program.rows, program.columns, code, code)
end

-- A compiled run is recorded on other values. Reading an element would wait, so it copies a slice.
local function run(program, ctx, dtype, compiled)
  local code = table.concat(program.lua, ";\n")
  if compiled then code = code:gsub("(v%[1%]%[{1, 1}%] = [^\n]*)%[{(%d+), (%d+)}%]", "%1[{{%2, %2}, {%3, %3}}]") end
  local function body(start)
    local values, kept = {}, {}
    assert(load(code, "=program", "t", { cl = ctx, v = values, start = start, dtype = dtype,
      collectgarbage = collectgarbage }))()
    for i, variable in ipairs(program.variables) do kept[#kept + 1] = not variable.dropped and values[i] or nil end
    return kept
  end
  local start = ctx.range(1, program.rows * program.columns, 1, dtype):reshape { program.rows, -1 }
  if dtype == "float32" then start = start / 977 end
  if compiled then
    body = ctx.compile(body)
    body(start * 3)
  end
  local bytes = {}
  for i, value in ipairs(body(start)) do bytes[i] = value:tobytes() end
  return table.concat(bytes)
end

local function in_numpy(program)
  local kept = {}
  for _, variable in ipairs(program.variables) do
    if not variable.dropped then kept[#kept + 1] = variable.name .. ".ravel()" end
  end
  return T.numpy(("v = {}\n%s\nnp.concatenate([%s])"):format(table.concat(program.python, "\n"),
    table.concat(kept, ", "))):tobytes()
end

local function check(seed, rows, columns, statements, options, next_statement, dtype)
  local program = new_program(seed, rows, columns)
  program.define(rows, columns, "start:copy()",
    ("np.arange(1, %d + 1, dtype='int32').reshape(%d, -1)"):format(rows * columns, rows))
  for _ = 1, statements do (next_statement or statement)(program) end
  local wanted = not dtype and in_numpy(program)
  for _, way in ipairs { "unfused", "fused", "compiled" } do
    options.fuse = way ~= "unfused"
    local ok, got = pcall(run, program, T.context(options), dtype or "int32", way == "compiled")
    wanted = wanted or got
    if not ok or got ~= wanted then
      error(("seed %d, %s: %s\n%s"):format(seed, way, ok and "differs" or got, table.concat(program.lua, "\n")))
    end
  end
end

describe("random programs", function()
  local first = T.seed * 100000

  it("agree on small arrays", function()
    for seed = first + 1, first + (T.long and 3000 or 300) do
      check(seed, 5, 6, 40, { small_arrays = true })
    end
  end)

  it("agree on long chains", function()
    for seed = first + 1, first + (T.long and 200 or 6) do
      check(seed, 5, 6, 400, { small_arrays = true }, loop_statement)
    end
  end)

  -- Large enough for every way of moving a reader. Each new shape of expression costs a compile.
  it("agree on large arrays", function()
    for seed = first + 1, first + (T.long and 24 or 2) do
      check(seed, 270, 271, 20, { kernel_shape = seed % 2 == 0 and "cpu" or "gpu" })
    end
  end)

  -- Rows that are short, that a team reduces, and that lie among one another.
  local shapes = { { 70, 72 }, { 300, 17 }, { 1500, 3 }, { 5, 999 } }
  for _, dtype in ipairs { false, "float32" } do
    it("agree on every kind of node, with " .. (dtype or "int32"), function()
      for seed = first + 1, first + (T.long and 40 or 2) do
        local rows, columns = table.unpack(shapes[(seed // 2 + (dtype and 2 or 0)) % #shapes + 1])
        check(seed + (dtype and 5000 or 0), rows, columns, 6, { kernel_shape = seed % 2 == 0 and "cpu" or "gpu" },
          graph_statement, dtype)
      end
    end)
  end

  it("agree on stencils and their edges", function()
    for seed = first + 1, first + (T.long and 40 or 2) do
      check(seed, 70, 72, 5, { small_arrays = true }, stencil_statement)
    end
  end)

  it("agree where memory is tight", function()
    for seed = first + 1, first + (T.long and 20 or 1) do
      check(seed, 70, 72, 150, { memory_limit = "400K", small_arrays = true }, loop_statement)
    end
  end)
end)
