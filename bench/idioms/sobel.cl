// The edge strength of an 8-bit image; the border is black.
kernel void sobel(global uchar* out, global const uchar* in, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1), at = y * width + x, strength = 0;
  if (x >= 1 && x < width - 1 && y >= 1 && y < height - 1) {
    int above = at - width, below = at + width;
    int gx = in[above + 1] + 2 * in[at + 1] + in[below + 1] - in[above - 1] - 2 * in[at - 1] - in[below - 1];
    int gy = in[below - 1] + 2 * in[below] + in[below + 1] - in[above - 1] - 2 * in[above] - in[above + 1];
    strength = abs(gx) + abs(gy);
  }
  out[at] = convert_uchar_sat(strength);
}
