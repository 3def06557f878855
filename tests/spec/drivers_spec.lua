-- Kernels that drivers have got wrong, and the self-test that looks for more.
local cl = require "clune"
local T = require "support"

local is_pocl = cl.device().platform:find("Portable") ~= nil

describe("a kernel's log", function()
  it("is empty if nothing is amiss", function()
    assert.equal("", cl.kernel([[kernel void k(global int *a, local int *b) {
      if (a[0]) b[0] = 1; else b[0] = 2;
      barrier(CLK_LOCAL_MEM_FENCE);
    #if 0
      if (a[2]) barrier(CLK_LOCAL_MEM_FENCE);
    #endif
      if (a[1]) return;
      a[get_global_id(0)] = b[0];
    }]]).log)
  end)

  it("warns on PoCL of each way to skip a barrier, and nowhere else", function()
    local log = cl.kernel { options = "-Werror", source = [[#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
      void wait_here(void) { SYNC; }
      void plain(int n) { if (n) { n++; barrier(CLK_LOCAL_MEM_FENCE); } }
      void by_macro(int n) { if (n) n++; else SYNC; }
      void by_call(int n) { switch (n) { case 1: wait_here(); } }
      void early(int n) { if (n) return; wait_here(); }
      void looped(int n) { if (n) for (int i = 0; i < n; i++) SYNC; }
      kernel void k(global int *a) { a[0] = 1; }]] }.log
    assert.equal(is_pocl and 5 or 0, select(2, log:gsub("warning: on PoCL, a barrier", "")), log)
  end)
end)

describe("a barrier under a condition that all items agree on", function()
  it("gives the right values, or a warning", function()
    if cl.device().max_group < 8 then return pending "needs groups of 8" end
    local kernel, out = cl.kernel [[kernel void k(global uint *out, uint n) {
      uint t = get_local_id(0), i = 0;
      do {
        if (n & 1) { barrier(CLK_LOCAL_MEM_FENCE); if (t < 3) out[t] += 5; }
        for (uint j = 0; j < n; j++) { barrier(CLK_LOCAL_MEM_FENCE); out[t]++; barrier(CLK_LOCAL_MEM_FENCE); }
      } while (++i < n);
    }]], cl.zeros(8, "uint32")
    if is_pocl then return assert.matches("drivers_spec.lua:%d+:9: warning: on PoCL, a barrier", kernel.log) end
    kernel({ 8, group = 8 }, out, 3)
    assert.same({ 24, 24, 24, 9, 9, 9, 9, 9 }, out:totable())
  end)
end)

describe("rusticl on a CPU", function()
  it("is declined by name", function()
    if not T.has_driver_layer() or cl.device().type ~= "cpu" then return pending "needs the test layer over a CPU" end
    local result = T.clune({ "-e", "print(cl.ones(3))" }, T.on_device "platform=rusticl")
    assert.equal(1, result.status)
    assert.matches("declines the device '.*' of rusticl", result.err)
  end)
end)

describe("clune selftest", function()
  it("names the device and the driver, and runs the families that it is given", function()
    local result, device = T.clune { "selftest", "opencl" }, cl.device()
    assert.equal(0, result.status, result.out .. result.err)
    for _, text in ipairs { device.name, device.platform, device.driver, "2 passed, 0 failed" } do
      assert.matches(text, result.out, 1, true)
    end
    assert.matches("%d", device.driver)
  end)

  it("says what a faulty driver gets wrong, goes on, and fails", function()
    if not T.has_driver_layer() then return pending "needs the test layer over the driver" end
    local result = T.clune({ "selftest", "opencl", "random" }, T.on_device "lose=reverse")
    assert.equal(1, result.status, result.out .. result.err)
    assert.matches("opencl +gpu%-shaped +FAILED barriers: got %-?%d+, not %-?%d+, at element %d+;.*2 passed, 2 failed",
      result.out)
  end)

  it("refuses a family that it lacks, and a device that is not there", function()
    local result = T.clune { "selftest", "ftt" }
    assert.same({ 2, "" }, { result.status, result.out })
    assert.matches("no family 'ftt'; they are .*fft", result.err)
    result = T.clune({ "selftest" }, { env = { CLUNE_DEVICE = "abacus" } })
    assert.equal(1, result.status)
    assert.matches("no device matches 'abacus'", result.err)
  end)
end)
