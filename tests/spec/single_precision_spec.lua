-- A device without float64, made by the layer that the fault tests use.
local T = require "support"

describe("a device without float64", function()
  it("computes with Lua's floats in float32, and refuses doubles", function()
    local printed = T.script([[
      if cl.device().float64 then return print "no layer" end
      local check = require("support.compare").assert_array
      for _, ctx in ipairs { cl, cl.open { small_arrays = false } } do
        check(ctx.array { 1.0, 3 } * 0.5, { 0.5, 1.5 }, { dtype = "float32" })
      end
      check(cl.array { 1, 2, 3 }:searchsorted { 2.5 }, { 3 })
      print(select(2, pcall(cl.zeros, 1, "float64")))]], T.on_device "float64=0")
    if printed == "no layer\n" then return pending "needs the driver layer, and a loader that takes it" end
    assert.matches("zeros: .*float64.*float32", printed)
  end)
end)
