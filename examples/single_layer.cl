// The Galerkin matrix of Laplace's single-layer operator, with constant functions on flat triangles.
// One work-item computes one entry: 1 / (4 pi |x - y|), integrated over two triangles.

// The integral of 1 / |x - y| over a triangle and itself, divided by the square of its area.
float self_integral(float3 a, float3 b, float3 c) {
  float sides[3] = {distance(a, b), distance(b, c), distance(c, a)};
  float perimeter = sides[0] + sides[1] + sides[2];
  float sum = 0;
  for (int s = 0; s < 3; ++s) sum += log(perimeter / (perimeter - 2 * sides[s])) / sides[s];
  return sum * 4 / 3;
}

// Each element of `rule` is a quadrature node's two coordinates and its weight.
// `matrix` starts at the first row of the launch.
kernel void single_layer(global float* matrix, global const float3* vertices, constant float3* rule, int count) {
  int column = get_global_id(0), row = get_global_id(1);
  if (column >= count) return;

  float3 p[3], q[3], p_edge[2], q_edge[2];
  for (int v = 0; v < 3; ++v) {
    p[v] = vertices[3 * row + v];
    q[v] = vertices[3 * column + v];
  }
  for (int e = 0; e < 2; ++e) {
    p_edge[e] = p[e + 1] - p[0];
    q_edge[e] = q[e + 1] - q[0];
  }

  float sum = 0;
  if (row == column) {
    // The integrand is singular here, but the integral has a closed form.
    sum = self_integral(p[0], p[1], p[2]);
  } else {
    for (int a = 0; a < NODES; ++a) {
      float3 x = p[0] + rule[a].x * p_edge[0] + rule[a].y * p_edge[1];
      for (int b = 0; b < NODES; ++b) {
        float3 y = q[0] + rule[b].x * q_edge[0] + rule[b].y * q_edge[1];
        sum += rule[a].z * rule[b].z / distance(x, y);
      }
    }
  }
  float areas = length(cross(p_edge[0], p_edge[1])) * length(cross(q_edge[0], q_edge[1])) / 4;
  matrix[(row - get_global_offset(1)) * count + column] = sum * areas / (4 * M_PI_F);
}
