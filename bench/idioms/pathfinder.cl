// The cheapest path down a strip of a grid, a row at a time. Each group has a strip of its own.
kernel void pathfinder(global int* result, global const int* wall, local int* previous, int rows) {
  int x = get_local_id(0), width = get_local_size(0), column = get_global_id(0);
  int cost = wall[column];
  for (int row = 1; row < rows; ++row) {
    previous[x] = cost;
    barrier(CLK_LOCAL_MEM_FENCE);
    int west = x > 0 ? x - 1 : 0, east = x < width - 1 ? x + 1 : x;
    cost = min(min(previous[west], previous[east]), cost) + wall[row * get_global_size(0) + column];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  result[column] = cost;
}
