/* Adds to each body's velocity the pull of all bodies, which are x, y, z and mass. A group copies
 * TILE of them to local memory, and each of its items then reads them from there, eight at a time:
 * that is one read of global memory for the group where there would be one for every item.
 * A velocity's fourth part becomes the body's share of the energy. */

static float total(float8 v) {
  float4 half_sum = v.lo + v.hi;
  return half_sum.x + half_sum.y + half_sum.z + half_sum.w;
}

__kernel void pull(__global float4 *velocities, __global const float4 *bodies, int count,
                   float softening, float dt) {
  __local float xs[TILE], ys[TILE], zs[TILE], masses[TILE];
  /* An item past the last body has none of its own, but must still reach every barrier. */
  int own = get_global_id(0);
  float4 self = bodies[min(own, count - 1)], kick = 0;

  for (int start = 0; start < count; start += TILE) {
    for (int at = get_local_id(0); at < TILE; at += get_local_size(0)) {
      float4 body = start + at < count ? bodies[start + at] : 0;
      xs[at] = body.x, ys[at] = body.y, zs[at] = body.z, masses[at] = body.w;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    float8 ax = 0, ay = 0, az = 0, depth = 0;
#pragma unroll
    for (int at = 0; at < TILE / 8; at++) {
      float8 x = vload8(at, xs) - self.x, y = vload8(at, ys) - self.y, z = vload8(at, zs) - self.z;
      float8 square = x * x + y * y + z * z + softening * softening;
      float8 strength = vload8(at, masses) / (square * sqrt(square));
      ax += strength * x, ay += strength * y, az += strength * z, depth += strength * square;
    }
    kick += (float4)(total(ax), total(ay), total(az), total(depth));
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (own >= count) return;
  float3 before = velocities[own].xyz, now = before + kick.xyz * (dt / 2);
  float others = kick.w - self.w / softening;
  velocities[own] = (float4)(before + kick.xyz * dt, self.w * (dot(now, now) - others) / 2);
}

__kernel void drift(__global float4 *bodies, __global float *places,
                    __global const float4 *velocities, float dt) {
  int own = get_global_id(0);
  bodies[own].xyz += velocities[own].xyz * dt;
  vstore3(bodies[own].xyz, own, places);
}
