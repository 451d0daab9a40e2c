kernel void pagerank(global double* next, global const int* starts, global const int* sources,
                     global const double* shares) {
  int page = get_global_id(0);
  double sum = 0;
  for (int edge = starts[page]; edge < starts[page + 1]; ++edge) sum += shares[sources[edge]];
  next[page] = 0.15 + 0.85 * sum;
}
