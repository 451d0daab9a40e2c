// The symmetric rank-k update c = beta c + alpha a transpose(a).
kernel void syrk(global float* c, global const float* a, float alpha, float beta, int n, int m) {
  int j = get_global_id(0), i = get_global_id(1);
  if (i < n && j < n) {
    c[i * n + j] *= beta;
    for (int k = 0; k < m; ++k) c[i * n + j] += alpha * a[i * m + k] * a[j * m + k];
  }
}
