// One step of heat flow on a chip. Each group stages a tile with its halo in local memory.
#define TILE 16
kernel void hotspot(global float* next, global const float* heat, global const float* power, int n) {
  local float tile[TILE][TILE];
  int tx = get_local_id(0), ty = get_local_id(1);
  int x = get_group_id(0) * (TILE - 2) - 1 + tx, y = get_group_id(1) * (TILE - 2) - 1 + ty;
  bool inside = x >= 0 && x < n && y >= 0 && y < n;
  tile[ty][tx] = inside ? heat[y * n + x] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (inside && tx > 0 && tx < TILE - 1 && ty > 0 && ty < TILE - 1) {
    float self = tile[ty][tx];
    float flow = tile[ty - 1][tx] + tile[ty + 1][tx] + tile[ty][tx - 1] + tile[ty][tx + 1] - 4 * self;
    next[y * n + x] = self + 0.1f * (power[y * n + x] + flow);
  }
}
