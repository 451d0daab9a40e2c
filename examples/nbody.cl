// Gravity between all pairs of bodies. A body is its position, with its mass in `w`.

kernel void kick(global float4* velocities, global const float4* bodies, float time) {
  float3 self = bodies[get_global_id(0)].xyz;
  float3 pull = 0;
  for (int j = 0; j < (int)get_global_size(0); ++j) {
    float3 d = bodies[j].xyz - self;
    float inverse = rsqrt(dot(d, d) + 1e-6f);
    pull += bodies[j].w * inverse * inverse * inverse * d;
  }
  velocities[get_global_id(0)].xyz += time * pull;
}

kernel void drift(global float4* bodies, global const float4* velocities, float time) {
  bodies[get_global_id(0)].xyz += time * velocities[get_global_id(0)].xyz;
}
