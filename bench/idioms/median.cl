// A 3 x 3 median filter that sorts a private array. The input has a border of one pixel.
kernel void median(global ushort* out, global const ushort* in) {
  int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
  ushort window[9];
  for (int i = 0; i < 9; ++i) window[i] = in[(y + i / 3) * (width + 2) + x + i % 3];
  for (int i = 0; i < 5; ++i) {
    for (int j = i + 1; j < 9; ++j) {
      if (window[j] < window[i]) {
        ushort swapped = window[i];
        window[i] = window[j];
        window[j] = swapped;
      }
    }
  }
  out[y * width + x] = window[4];
}
