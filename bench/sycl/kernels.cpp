// SYCL twins of three kernels of bench/suite, at the same sizes. Prints a line of JSON with the best seconds
// of each.
#include <sycl/sycl.hpp>

#include <chrono>
#include <iostream>
#include <numbers>
#include <random>

namespace {

using sycl::float16;
using sycl::float2;
using sycl::float3;
using sycl::float4;

/// Numbers from `low` to `low + 1`, in shared memory that lasts as long as the process.
template <class T>
T* uniform(sycl::queue& queue, size_t count, float low = 0) {
  static std::minstd_rand random(std::random_device{}());
  T* values = sycl::malloc_shared<T>(count, queue);
  std::generate_n(reinterpret_cast<float*>(values), count * sizeof(T) / sizeof(float),
                  [&] { return low + std::generate_canonical<float, 24>(random); });
  return values;
}

template <class Launch>
double bestSeconds(Launch launch) {
  double best = std::numeric_limits<double>::max();
  for (int round = 0; round < 12; ++round) {
    auto start = std::chrono::steady_clock::now();
    launch().wait();
    best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

void expectNear(double got, double wanted) {
  if (!(std::abs(got - wanted) <= 1e-3 * std::abs(wanted))) throw std::runtime_error("a result is wrong");
}

double boundaryElements(sycl::queue& queue) {
  constexpr size_t count = 1536;
  constexpr size_t nodeCount = 6;
  const float3* rows = uniform<float3>(queue, 3 * count);
  const float3* columns = uniform<float3>(queue, 3 * count, 2);
  const float2* nodes = uniform<float2>(queue, nodeCount);
  const float* weights = uniform<float>(queue, nodeCount);
  float* matrix = uniform<float>(queue, count * count);
  auto entry = [=](size_t row, size_t column) {
    const float3* p = rows + 3 * row;
    const float3* q = columns + 3 * column;
    const std::array pEdge{p[1] - p[0], p[2] - p[0]};
    const std::array qEdge{q[1] - q[0], q[2] - q[0]};
    float sum = 0;
    for (size_t a = 0; a < nodeCount; ++a) {
      float3 x = p[0] + nodes[a].x() * pEdge[0] + nodes[a].y() * pEdge[1];
      for (size_t b = 0; b < nodeCount; ++b) {
        float3 y = q[0] + nodes[b].x() * qEdge[0] + nodes[b].y() * qEdge[1];
        sum += weights[a] * weights[b] / sycl::distance(x, y);
      }
    }
    float areas =
        sycl::length(sycl::cross(pEdge[0], pEdge[1])) * sycl::length(sycl::cross(qEdge[0], qEdge[1]));
    return sum * areas / (4 * std::numbers::pi_v<float>);
  };
  double seconds = bestSeconds([&] {
    return queue.parallel_for(sycl::range(count, count),
                              [=](sycl::id<2> id) { matrix[id[1] * count + id[0]] = entry(id[1], id[0]); });
  });
  expectNear(matrix[5 * count + 7], entry(5, 7));
  return seconds;
}

float4 pull(float4 on, float4 from) {
  float4 d(from.x() - on.x(), from.y() - on.y(), from.z() - on.z(), 0);
  float inverse = sycl::rsqrt(d.x() * d.x() + d.y() * d.y() + d.z() * d.z() + 0.01F);
  return from.w() * inverse * inverse * inverse * d;
}

double nBody(sycl::queue& queue, int count) {
  constexpr size_t groupSize = 128;
  const float4* bodies = uniform<float4>(queue, count);
  auto* acceleration = uniform<float4>(queue, count);
  double seconds = bestSeconds([&] {
    return queue.submit([&](sycl::handler& handler) {
      sycl::local_accessor<float4> tile(groupSize, handler);
      handler.parallel_for(sycl::nd_range<1>(count, groupSize), [=](sycl::nd_item<1> item) {
        auto lane = static_cast<int>(item.get_local_id(0));
        auto width = static_cast<int>(item.get_local_range(0));
        float4 self = bodies[item.get_global_id(0)];
        float4 sum(0);
        for (int first = 0; first < count; first += width) {
          tile[lane] = bodies[first + lane];
          sycl::group_barrier(item.get_group());
          for (int j = 0; j < width; ++j) sum += pull(self, tile[j]);
          sycl::group_barrier(item.get_group());
        }
        acceleration[item.get_global_id(0)] = sum;
      });
    });
  });
  double wanted = 0;
  for (int j = 0; j < count; ++j) wanted += pull(bodies[3], bodies[j]).y();
  expectNear(acceleration[3].y(), wanted);
  return seconds;
}

/// `launch` gets the product, its two factors and their size.
template <class Launch>
double gemm(sycl::queue& queue, int n, Launch launch) {
  size_t size = n;
  const float* a = uniform<float>(queue, size * size);
  const float* b = uniform<float>(queue, size * size);
  auto* c = uniform<float>(queue, size * size);
  double seconds = bestSeconds([&] { return launch(queue, c, a, b, n); });
  double wanted = 0;
  for (size_t k = 0; k < size; ++k) wanted += a[5 * size + k] * b[k * size + 21];
  expectNear(c[5 * size + 21], wanted);
  return seconds;
}

sycl::event gemmNaive(sycl::queue& queue, float* c, const float* a, const float* b, int n) {
  return queue.parallel_for(sycl::range(n, n), [=](sycl::id<2> id) {
    auto row = static_cast<int>(id[0]);
    auto column = static_cast<int>(id[1]);
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
  });
}

sycl::event gemmFloat16(sycl::queue& queue, float* c, const float* a, const float* b, int n) {
  return queue.parallel_for(sycl::range(n / 4, n / 16), [=](sycl::id<2> id) {
    auto row = static_cast<int>(4 * id[0]);
    auto column = static_cast<int>(16 * id[1]);
    std::array<float16, 4> sum{};
    for (int k = 0; k < n; ++k) {
      float16 line;
      line.load(0, sycl::global_ptr<const float>(b + k * n + column));
#pragma unroll
      for (int r = 0; r < 4; ++r) sum[r] += a[(row + r) * n + k] * line;
    }
    for (int r = 0; r < 4; ++r) sum[r].store(0, sycl::global_ptr<float>(c + (row + r) * n + column));
  });
}

} // namespace

int main() try {
  sycl::queue queue(sycl::cpu_selector_v, sycl::property::queue::in_order());
  std::cout << R"({"bem_laplace_float": )" << boundaryElements(queue) << R"(, "nbody_tiled": )"
            << nBody(queue, 8192) << R"(, "gemm_naive": )" << gemm(queue, 768, gemmNaive)
            << R"(, "gemm_float16": )" << gemm(queue, 768, gemmFloat16) << "}\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
