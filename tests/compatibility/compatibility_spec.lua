-- Programs written for a release keep working, hosts need no rebuild, and saved files open whole.
local cl, T = require "clune", require "support"

local releases = T.root .. "/tests/compatibility/releases/"

local function assert_none_lost(path, is_kept)
  local lost, count = {}, 0
  for line in io.lines(path) do
    count = count + 1
    if not is_kept(line) then lost[#lost + 1] = line end
  end
  assert(count > 0, path .. " is empty")
  assert(#lost == 0, "lost or changed since the release:\n" .. table.concat(lost, "\n"))
end

for version in assert(T.run { "ls", releases }.out:match(".+")):gmatch("[^\n]+") do
  local folder = releases .. version .. "/"

  describe("release " .. version, function()
    it("has its C symbols, signatures, layouts and constants kept", function()
      local facts, has_viewer = {}, package.searchpath("clune.window", package.cpath)
      for _, fact in ipairs(require "compatibility.c_interface"(T.root)) do facts[fact] = true end
      assert_none_lost(folder .. "c_interface.txt", function(fact)
        return facts[fact] or (not has_viewer and fact:find("^symbol libclune%-viewer"))
      end)
    end)

    it("has its Lua names kept", function()
      local owners = {}
      for name, make in pairs(require "compatibility.lua_owners") do owners[name] = make() end
      assert_none_lost(folder .. "lua_names.txt", function(line)
        local owner, name = line:match("(.*)%.(.*)")
        if owner == "mpi" and not owners.mpi then return true end
        local has, member = pcall(function() return owners[owner][name] end)
        return has and member ~= nil
      end)
    end)

    for _, file in ipairs(require "compatibility.saved") do
      local name, values, dtype = table.unpack(file)
      ;(T.has(dtype) and it or pending)("saved " .. name .. ", which opens whole", function()
        local array, names = cl.load(folder .. name, file.load)
        T.assert_array(array, cl.array(values, dtype), { atol = file.atol })
        assert.same(file.save and file.save.header, names)
      end)
    end
  end)
end
