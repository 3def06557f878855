-- labels: unsanitized
local T = require "support"

local function check(code, ...)
  local script = T.write_file(T.temp_dir() .. "/my script.lua", code)
  -- From a folder beside the script's, where the compiler shortens its path.
  local options = { cwd = T.temp_dir(), env = { CLUNE_DEVICE = "absent", CLUNE_MAX_GROUP = false } }
  local result = T.clune({ "--check", script, ... }, options)
  result.err = result.err:gsub("[^\n]*/my script", "script")
  return result
end

describe("clune --check", function()
  it("says what to install", function()
    local result = T.clune({ "--check", "script.lua" }, { env = { PATH = T.temp_dir() } })
    assert.equal(1, result.status)
    assert.matches("needs Oclgrind", result.err)
    assert.equal(2, T.clune{ "--check" }.status)
  end)

  if not T.has_oclgrind() then return pending "needs Oclgrind" end

  it("finds no stray access in a checked Lua kernel, whatever its indices", function()
    local result = check [[
      local a, list = cl.zeros { 4, 3 }, { 1, 2 }
      for _, k in ipairs { 0, 5, -5, 13, -13, math.maxinteger, math.mininteger } do
        cl.each(5, function(way)
          if way == 1 then a[k][1] = 1 end
          if way == 2 then a[k] = cl.vec(1, 2, 3) end
          if way == 3 then cl.atomic_add(a[4], k, 1) end
          if way == 4 then a[1][1] = list[k] end
          if way == 5 then a.flat[k * 3] = 1 end
        end)
        assert(not pcall(cl.sync))
      end
      print(a:sum())]]
    assert.same({ status = 0, out = "0.0\n", err = "clune: the check found no problems\n" }, result)
  end)

  it("passes a sound script, with its arguments and output", function()
    assert.same({ status = 0, out = "6.0\n", err = "clune: the check found no problems\n" }, check([==[
      local a = cl.ones(100)
      cl.kernel[[kernel void k(global float *a, float s) { a[get_global_id(0)] *= s; }]](100, a, tonumber(...))
      print(a[100])]==], "6"))
  end)

  it("reports an overrun by one element once, at its line, whatever runs later", function()
    local result = check[==[
local shift = cl.kernel[[
kernel void shift(global int *a) {
  a[get_global_id(0) + 1] = 0;
}]]
for _ = 1, 3 do shift(100, cl.zeros(100, "int32")) end
cl.sync()
cl.open{}.sync()]==]
    assert.equal(1, result.status)
    assert.equal("script.lua:3:27: invalid write of size 4 in global memory\n" ..
                 "      a[get_global_id(0) + 1] = 0;\n" ..
                 "    in kernel shift, item (99,0,0)\n" ..
                 "clune: the check found 1 problem\n", result.err)
  end)

  it("sees past the end of a view, and a missing barrier", function()
    local result = check[==[
local reverse = cl.kernel[[
kernel void reverse(global int *a) {
  local int tile[2];
  tile[get_local_id(0)] = a[get_local_id(0) + 1] + get_local_id(0);
  a[get_local_id(0)] = tile[1 - get_local_id(0)];
}]]
reverse({ 2, group = 2 }, cl.zeros(9, "int32")[{ { 1, 2 } }])]==]
    assert.equal(1, result.status)
    assert.matches("script.lua:4:%d+: invalid read of size 4 in global memory", result.err)
    assert.matches("script.lua:[45]:%d+: read%-write data race in local memory", result.err)
  end)

  it("names both barriers when items wait at different ones", function()
    local result = check[==[
cl.kernel[[
kernel void part(global int *a) {
  if (get_local_id(0) < 2) barrier(CLK_LOCAL_MEM_FENCE);
  else barrier(CLK_GLOBAL_MEM_FENCE);
}]]({ 4, group = 4 }, cl.zeros(4, "int32"))]==]
    assert.matches("^script.lua:4:%d+: work%-group divergence.*\nscript.lua:3:%d+: other items are here\n", result.err)
  end)

  it("finds the line of a CUDA kernel, and takes no atomic for a race", function()
    local result = check[==[
cl.kernel[[
__global__ void total(float *sum, const float *a) {
  atomicAdd(sum, a[blockIdx.x + 1]);
}]]({ grid = 4, block = 1 }, cl.zeros(1), cl.ones(4))]==]
    assert.matches("^script.lua:3:%d+: invalid read.*in kernel total, item %(3,0,0%).*found 1 problem", result.err)
  end)

  it("keeps the script's own failure", function()
    assert.equal(3, check("os.exit(3)").status)
  end)
end)
