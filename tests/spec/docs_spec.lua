-- labels: lengthy
-- Runs the Lua in README.md and docs/. The ```lua blocks of a page run in order, as one script, in an
-- empty folder. A ```lua fragment need only compile. A comment "--> text" is a line that must be
-- printed, in order, spacing aside.
local T = require "support"

-- The script keeps the page's line numbers, so that an error points into the page.
local function read_page(path)
  local script, fragments, expected = {}, {}, {}
  local kind, indent, fragment
  for line in io.lines(path) do
    local margin, info = line:match("^(%s*)```(.*)$")
    local code = ""
    if margin and not kind then
      kind, indent, fragment = info, margin, {}
      assert(kind == "lua" or kind == "lua fragment" or not kind:find("^lua"), "unknown kind of block: " .. kind)
      if kind == "lua" then code = ";" end
    elseif margin then
      if kind == "lua fragment" then fragments[#fragments + 1] = table.concat(fragment, "\n") end
      kind = nil
    elseif kind == "lua" then
      code = line:sub(#indent + 1)
      expected[#expected + 1] = code:match("%-%-> (.*)$")
    elseif kind then
      fragment[#fragment + 1] = line
    end
    script[#script + 1] = code
  end
  assert(not kind, "a block is not closed")
  return table.concat(script, "\n"), fragments, expected
end

local function squeezed(text)
  return (text:gsub("%s+", " "):match("^ ?(.-) ?$"))
end

local function assert_printed(output, expected)
  local next_line = output:gmatch("[^\n]+")
  for _, wanted in ipairs(expected) do
    repeat
      local line = next_line()
      if not line then error(("%q is not printed, or not in its place, in:\n%s"):format(wanted, output)) end
    until squeezed(line) == squeezed(wanted)
  end
end

describe("the examples in", function()
  local pages = T.run({ "find", "README.md", "docs", "-name", "*.md" }, { cwd = T.root }).out
  assert(pages ~= "", "there are no pages")
  for page in pages:gmatch("[^\n]+") do
    it(page, function()
      local script, fragments, expected = read_page(T.root .. "/" .. page)
      for _, fragment in ipairs(fragments) do assert(load(fragment, "=a fragment")) end
      if not script:find("%S") then return end
      local folder, name = T.temp_dir(), page:match("[^/]+$")
      T.write_file(folder .. "/" .. name, script)
      local result = T.clune({ name }, { cwd = folder })
      local lacks_doubles = not T.has "float64" and result.err:find("float64", 1, true)
      if result.status ~= 0 and lacks_doubles then return pending "the device has no float64" end
      assert.equal(0, result.status, result.err)
      assert_printed(result.out, expected)
    end)
  end
end)

describe("the list of functions", function()
  it("has each function, and no other", function()
    local cl, listed, real = require "clune", {}, {}
    for name in T.read_file(T.root .. "/docs/functions.md"):gmatch "\n| `([%w_.:]+)%(" do listed[name] = true end
    local owners = { [""] = cl, ["linalg."] = cl.linalg, ["rng:"] = debug.getmetatable(cl.rng(1)).methods }
    for prefix, owner in pairs(owners) do
      for name, value in pairs(owner) do real[prefix .. name] = type(value) == "function" or nil end
    end
    local wrong = {}
    for name in pairs(real) do wrong[#wrong + 1] = not listed[name] and name .. " is not listed" or nil end
    for name in pairs(listed) do wrong[#wrong + 1] = not real[name] and name .. " does not exist" or nil end
    assert.equal("", table.concat(wrong, "\n"))
  end)
end)
