// Assigns each point to its nearest centre. Points are stored feature by feature.
kernel void kmeans(global int* membership, global const float* points, global const float* centres,
                   int count, int clusters, int features) {
  unsigned int point = get_global_id(0);
  if (point >= count) return;
  float least = FLT_MAX;
  int best = 0;
  for (int c = 0; c < clusters; ++c) {
    float sum = 0;
    for (int f = 0; f < features; ++f) {
      float d = points[f * count + point] - centres[c * features + f];
      sum += d * d;
    }
    if (sum < least) {
      least = sum;
      best = c;
    }
  }
  membership[point] = best;
}
