// The kinetic energy of particles with 16 fields. The remedy keeps an array for each field.
#ifdef REMEDY
#define FIELD(f) particles[f * count + i]
#else
#define FIELD(f) particles[i * 16 + f]
#endif
kernel void energy(global float* out, global const float* particles, int count) {
  int i = get_global_id(0);
  float mass = FIELD(3), speed = FIELD(9);
  out[i] = 0.5f * mass * speed * speed;
}
