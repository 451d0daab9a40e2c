// A seven-point stencil on the inside of a cube; the faces are copied.
#define AT(x, y, z) (((z) * n + (y)) * n + (x))
kernel void jacobi3d(global float* out, global const float* in, int n) {
  int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x > 0 && x < n - 1 && y > 0 && y < n - 1 && z > 0 && z < n - 1)
    out[AT(x, y, z)] = 0.4f * in[AT(x, y, z)] +
                       0.1f * (in[AT(x - 1, y, z)] + in[AT(x + 1, y, z)] + in[AT(x, y - 1, z)] +
                               in[AT(x, y + 1, z)] + in[AT(x, y, z - 1)] + in[AT(x, y, z + 1)]);
  else
    out[AT(x, y, z)] = in[AT(x, y, z)];
}
