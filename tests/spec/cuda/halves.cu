// One thread runs each kernel. `data` holds 0, 1, 2... and `one` is 1, which no compiler knows.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include "expect.h"

CHECKS(halves) {
  half tenth = __float2half(0.1f * one), big = __int2half_rn(2048 * one);
  EXPECT(__half_as_ushort(tenth), 0x2e66);
  EXPECT(__half2float(tenth), 0.0999755859375f);
  EXPECT((float)(big + half(1.0f)), 2048);
  EXPECT((float)__hadd(big, __float2half(3)), 2052);
  EXPECT((float)__hfma(big, tenth, __float2half(-204.0f)), 0.75f);
  EXPECT(__hisinf(big * big), 1);
  EXPECT((tenth < big) + 2 * __hgt(tenth, big), 1);
  EXPECT((float)-hsqrt(big + big), -64);
  EXPECT(__half2int_rn(__float2half(2.5f * one)), 2);
  half2 pair = __floats2half2_rn(data[3], data[4]);
  pair = __hfma2(pair, pair, __half2half2(__float2half(0.5f)));
  EXPECT(__low2float(pair) * 100 + __high2float(pair), 966.5f);
  pair += pair;
  EXPECT(__half22float2(pair).y, 33);
  EXPECT(*reinterpret_cast<unsigned *>(&pair) >> 16, 0x5020);
  EXPECT(sizeof(half) * 10 + alignof(half2), 24);
}

CHECKS(bfloats) {
  __nv_bfloat16 tenth = __float2bfloat16(0.1f * one), big = 256.0f * one;
  EXPECT(__bfloat16_as_ushort(tenth), 0x3dcd);
  EXPECT((float)(big + __float2bfloat16(1)), 256);
  EXPECT(__bfloat162float(__hmul(big, tenth)), 25.625f);
  __nv_bfloat162 pair = __floats2bfloat162_rn(data[3], 1e30f);
  pair = __hadd2(pair, pair);
  EXPECT(__bfloat1622float2(pair).x, 6);
  EXPECT((float)pair.y > 1.9e30f, 1);
}

template <class T> __global__ void scale(T *values, T factor) { values[threadIdx.x] *= factor; }
