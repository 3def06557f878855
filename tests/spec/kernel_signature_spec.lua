local cl = require "clune"
local T = require "support"
local fails = require("support.kernels").fails

local source = [[
  #define FP float
  #define DECLARE(name) kernel void name
  typedef FP real;
  typedef real scalar;
  typedef unsigned int counter;
  typedef short4 shorts;
  typedef global const scalar *input;
  typedef enum { SLOW, FAST } Speed;
  typedef struct { int id; float weight; } Item;
  struct Big { char tag; long values[40]; };

  kernel void numbers(global long *out, char a, uchar b, short c, ushort d, int e, uint f, long g,
                      ulong h, float v) {
    out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e; out[5] = f; out[6] = g; out[7] = h;
    out[8] = v * 4;
  }
  DECLARE(named)(global scalar *out, input in, real scale, counter n, shorts q, Speed speed) {
    out[0] = in[0] * scale + n + q.w + 1000 * speed;
  }
  kernel void vectors(global float4 *out, float3 a, int2 b, float2 c, global float3 *padded) {
    out[0] = (float4)(a, b.y);
    out[1] = (float4)(c, padded[1].xy);
  }
  kernel void structs(global Item *items, Item one, struct Big big, global const void *any) {
    items[1] = one;
    items[0].id = big.tag + big.values[39] + *(global const uchar *)any;
  }
  kernel void bytes(global uchar *mask, global float2 *z, global half *halves, global int (*rows)[2]) {
    mask[1] = !mask[0];
    z[0] = z[0].yx;
    vstore_half(1.0f, 0, halves);
    rows[1][0] = 5;
  }
  kernel void nothing(void) {}
  kernel void picture(read_only image2d_t image, sampler_t sampler) {}
]]

local function check_signatures(context, kernels)
  local function array(values, dtype)
    return context.array(values, dtype or "float32")
  end

  local out = context.zeros(9, "int64")
  kernels.numbers(1, out, -128, 255, -32768, 65535.0, true, 0xffffffff, math.mininteger, -1, 2)
  assert.same({ -128, 255, -32768, 65535, 1, 0xffffffff, math.mininteger, -1, 8 }, out:totable())
  kernels.numbers(1, out, 0, 0, 0, 0, 0, 0, 0, 0, 2.0)
  assert.equal(8, out[9])
  fails("parameter 'a' (char) cannot take", kernels.numbers, 1, out, 128, 0, 0, 0, 0, 0, 0, 0, 0)
  fails("parameter 'e' (int) cannot take", kernels.numbers, 1, out, 0, 0, 0, 0, 0.5, 0, 0, 0, 0)
  fails("parameter 'f' (uint) cannot take", kernels.numbers, 1, out, 0, 0, 0, 0, 0, -1, 0, 0, 0)
  fails("parameter 'v' (float) needs a number", kernels.numbers, 1, out, 0, 0, 0, 0, 0, 0, 0, 0, "1")
  fails("parameter 'v' (float) needs a number", kernels.numbers, 1, out, 0, 0, 0, 0, 0, 0, 0, 0, out)
  fails("got 2: 'b' is missing", kernels.numbers, 1, out, 0)
  fails("takes 2 arguments (image, sampler), got 3", kernels.picture, 1, out, 0, 0)

  local result, quad = array{ 0 }, { 0, 0, 0, 100 }
  kernels.named(1, result, array{ 3 }:broadcast_to{ 2 }, 0.5, 10, quad, 1)
  assert.equal(1111.5, result[1])
  fails("parameter 'out'", kernels.named, 1, array({ 0 }, "int32"), result, 1, 1, quad, 1)
  fails("needs an array of float32, got an array of int64", kernels.named, 1, result, out, 1, 1, quad, 1)
  fails("parameter 'n'", kernels.named, 1, result, result, 1, -1, quad, 1)
  fails("needs a list of 4 numbers, got 2", kernels.named, 1, result, result, 1, 1, { 1, 2 }, 1)
  fails("needs a list of 4 numbers", kernels.named, 1, result, result, 1, 1, 1, 1)
  fails("parameter 'in'", kernels.named, 1, result, { 1 }, 1, 1, quad, 1)

  result = context.zeros({ 2, 4 }, "float32")
  kernels.vectors(1, result, { 1, 2, 3 }, { 0, 4 }, { re = 5, im = 6 }, array{ 0, 0, 0, 0, 7, 8, 0, 0 })
  assert.same({ { 1, 2, 3, 4 }, { 5, 6, 7, 8 } }, result:totable())
  fails("shape is {2, 3}", kernels.vectors, 1, result, { 1, 2, 3 }, { 0, 4 }, { 5, 6 },
        context.zeros({ 2, 3 }, "float32"))

  local items = context.zeros(16, "uint8")
  local big = string.pack("b", 1) .. string.rep("\0", 7 + 39 * 8) .. string.pack("i8", 20)
  kernels.structs(1, items, string.pack("i4 f", 7, 1.5), big, array({ 3 }, "int16"))
  assert.equal(string.pack("i4 f i4 f", 24, 0, 7, 1.5), items:tobytes())
  fails("of 328 bytes, got a string of 8", kernels.structs, 1, items, "12345678", "12345678", items)
  fails("parameter 'one'", kernels.structs, 1, items, 7, big, items)

  local mask, z = array({ false, false }, "bool"), array({ { re = 1, im = 2 } }, "complex64")
  local halves, rows = context.zeros(1, "uint16"), context.zeros({ 2, 2 }, "int32")
  kernels.bytes(1, mask, z, halves, rows)
  assert.same({ true, { re = 2, im = 1 }, 0x3c00, 5 }, { mask[2], z[1], halves[1], rows[{ 2, 1 }] })
  fails("parameter 'mask'", kernels.bytes, 1, array({ 0, 0 }, "int8"), z, halves, rows)
  fails("parameter 'halves'", kernels.bytes, 1, mask, z, result, rows)

  kernels.nothing(1)
  fails("takes 0 arguments", kernels.nothing, 1, 0)
  fails("images and samplers are not supported", kernels.picture, 1, rows, 0)
end

describe("a kernel's signature", function()
  it("decides its arguments, from source and from the disk cache alike", function()
    local folder = T.temp_dir()
    for _, expected in ipairs{ { 1, 0 }, { 0, 1 } } do
      local context <close> = cl.open{ cache_dir = folder }
      local kernels = context.program(source)
      assert.same(expected, { context.stats().compiles, context.stats().cache_hits })
      check_signatures(context, kernels)
    end
  end)

  it("is printed with it", function()
    local k = cl.kernel "kernel void k(global const int *a, local float *b, uint2 c) {}"
    assert.equal("kernel k(const int *a, local float *b, uint2 c)", tostring(k))
    assert.equal("k", k.name)
  end)

  it("keeps names that PoCL changes, those of built-in functions", function()
    if not cl.device().platform:find("Portable") then return pending "needs PoCL" end
    local k = cl.kernel{ source = "kernel void step(global int *dot) {}", name = "step" }
    assert.equal("kernel step(int *dot)", tostring(k))
  end)

  it("may be long", function()
    local parameters, terms, values = {}, {}, {}
    for i = 1, 60 do
      parameters[i], terms[i], values[i] = "int2 p" .. i, "p" .. i .. ".y", { 0, i }
    end
    local k = cl.kernel(("kernel void k(global int *out, %s) { *out = %s; }"):format(
      table.concat(parameters, ", "), table.concat(terms, " + ")))
    local out = cl.zeros(1, "int32")
    k(1, out, table.unpack(values))
    assert.equal(1830, out[1])
  end)
end)
