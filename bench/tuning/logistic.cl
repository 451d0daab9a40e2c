// Steps of the logistic map. The remedy gives the constants the type of the variable.
#ifdef REMEDY
#define NUMBER(x) x##f
#else
#define NUMBER(x) x
#endif
kernel void logistic(global float* out, global const float* start, int steps) {
  float x = start[get_global_id(0)];
  for (int i = 0; i < steps; ++i) x = NUMBER(2.9) * x * (NUMBER(1.0) - x);
  out[get_global_id(0)] = x;
}
