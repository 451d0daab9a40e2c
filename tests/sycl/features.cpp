// What SYCL programs use. Prints a line for each part, and fails if one is wrong.
// Usage: features [cpu | gpu] [PART]
#undef NDEBUG
#include <sycl/sycl.hpp>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <complex>
#include <csignal>
#include <iostream>
#include <numeric>

namespace {

namespace experimental = sycl::ext::oneapi::experimental;
using sycl::ext::oneapi::bfloat16;

constexpr int count = 256;
constexpr int groupSize = 64;
constexpr int total = count * (count - 1) / 2;
const sycl::nd_range<1> groups{count, groupSize};
constexpr sycl::specialization_id<int> factor(2);

/// Runs `body` for each work-item, and compares what it returns with `expected` of its id.
template <class Body, class Expected>
bool eachGives(sycl::queue& queue, Body body, Expected expected) {
  auto* out = sycl::malloc_shared<double>(count, queue);
  queue.parallel_for(groups, [=](sycl::nd_item<1> item) { out[item.get_global_id(0)] = body(item); }).wait();
  bool isRight = true;
  for (int i = 0; i < count; ++i) isRight &= std::abs(out[i] - expected(i)) <= 1e-5 * std::abs(out[i]);
  sycl::free(out, queue);
  return isRight;
}

bool accessors(sycl::queue& queue) {
  std::vector<int> in(count);
  std::vector<int> out(count);
  std::iota(in.begin(), in.end(), 0);
  {
    sycl::buffer source(in.data(), sycl::range(16, 16));
    sycl::buffer target(out.data(), sycl::range(16, 16));
    queue.submit([&](sycl::handler& handler) {
      sycl::accessor from(source, handler, sycl::read_only);
      sycl::accessor to(target, handler, sycl::write_only, sycl::no_init);
      handler.parallel_for(sycl::range(16, 16), [=](sycl::id<2> id) { to[id] = from[id[1]][id[0]]; });
    });
  }
  return out[1] == 16 && out[254] == 239;
}

bool unifiedMemory(sycl::queue& queue) {
  int* device = sycl::malloc_device<int>(count, queue);
  int* host = sycl::malloc_host<int>(count, queue);
  int** indirect = sycl::malloc_shared<int*>(1, queue);
  *indirect = device;
  queue.fill(device, 3, count).wait();
  queue.prefetch(indirect, sizeof *indirect).wait();
  queue.parallel_for(count - 1, [=](sycl::id<1> i) { (*indirect)[i] += static_cast<int>(i); }).wait();
  queue.memcpy(host, device, count * sizeof(int)).wait();
  bool isRight = host[7] == 10 && host[count - 1] == 3 &&
                 sycl::get_pointer_type(device + 1, queue.get_context()) == sycl::usm::alloc::device &&
                 sycl::get_pointer_type(&isRight, queue.get_context()) == sycl::usm::alloc::unknown;
  for (void* block : std::array<void*, 3>{device, host, static_cast<void*>(indirect)})
    sycl::free(block, queue);
  return isRight;
}

bool localMemory(sycl::queue& queue) {
  int* out = sycl::malloc_shared<int>(count, queue);
  queue.submit([&](sycl::handler& handler) {
    sycl::local_accessor<int> tile(groupSize, handler);
    handler.parallel_for(groups, [=](sycl::nd_item<1> item) {
      tile[item.get_local_id(0)] = static_cast<int>(item.get_global_id(0));
      sycl::group_barrier(item.get_group());
      out[item.get_global_id(0)] = tile[groupSize - 1 - item.get_local_id(0)];
    });
  });
  queue.wait();
  bool isRight = out[0] == 63 && out[255] == 192;
  queue.submit([&](sycl::handler& handler) {
    handler.parallel_for_work_group(sycl::range(4), sycl::range(groupSize), [=](sycl::group<1> group) {
      int shared = static_cast<int>(group.get_group_id(0));
      group.parallel_for_work_item([&](sycl::h_item<1> item) { out[item.get_global_id(0)] = shared; });
    });
  });
  queue.wait();
  isRight &= out[0] == 0 && out[255] == 3;
  sycl::free(out, queue);
  return isRight;
}

bool groupAlgorithms(sycl::queue& queue) {
  auto body = [](sycl::nd_item<1> item) {
    sycl::group group = item.get_group();
    int me = static_cast<int>(item.get_local_id(0));
    return sycl::reduce_over_group(group, me, sycl::plus()) +
           sycl::exclusive_scan_over_group(group, 1.0F, sycl::plus()) +
           sycl::inclusive_scan_over_group(group, static_cast<short>(me), sycl::maximum()) +
           sycl::reduce_over_group(group, me, sycl::bit_or()) + sycl::group_broadcast(group, me, 5) +
           sycl::reduce_over_group(group, me < 3 ? 2.0 : 1.0, sycl::multiplies()) +
           sycl::reduce_over_group(group, me != 9, sycl::logical_and()) + sycl::any_of_group(group, me == 9);
  };
  return eachGives(queue, body, [](int i) { return 2016 + 2 * (i % groupSize) + 63 + 5 + 8 + 0 + 1; });
}

template <int Size>
bool subGroupsOf(sycl::queue& queue) {
  auto* out = sycl::malloc_shared<int>(count, queue);
  queue.parallel_for(groups, [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(Size)]] {
    sycl::sub_group group = item.get_sub_group();
    int me = static_cast<int>(group.get_local_linear_id());
    out[item.get_global_id(0)] = sycl::reduce_over_group(group, me, sycl::plus()) +
                                 sycl::reduce_over_group(group, me, sycl::bit_xor()) +
                                 sycl::permute_group_by_xor(group, me, 1) +
                                 sycl::select_from_group(group, me, 3) +
                                 sycl::shift_group_left(group, sycl::int2(me), 1).y() * (me < Size - 1);
  });
  queue.wait();
  int sum = Size * (Size - 1) / 2;
  bool isRight = out[Size] == sum + 1 + 3 + 1 && out[2 * Size - 1] == sum + Size - 2 + 3;
  sycl::free(out, queue);
  return isRight;
}

bool subGroups(sycl::queue& given) {
  // SYCL builds a kernel for every device of its context, and the others may lack the size.
  sycl::queue queue(sycl::context(given.get_device()), given.get_device());
  std::vector<size_t> sizes = queue.get_device().get_info<sycl::info::device::sub_group_sizes>();
  if (std::ranges::count(sizes, 16)) return subGroupsOf<16>(queue);
  return std::ranges::count(sizes, 32) ? subGroupsOf<32>(queue) : subGroupsOf<64>(queue);
}

bool reductions(sycl::queue& queue) {
  int sum = 0;
  float largest = 0;
  {
    sycl::buffer sums(&sum, sycl::range(1));
    sycl::buffer maxima(&largest, sycl::range(1));
    queue.submit([&](sycl::handler& handler) {
      handler.parallel_for(sycl::range(count), sycl::reduction(sums, handler, sycl::plus()),
                           sycl::reduction(maxima, handler, sycl::maximum()),
                           [](sycl::id<1> i, auto& adds, auto& compares) {
                             adds += static_cast<int>(i);
                             compares.combine(static_cast<float>(i));
                           });
    });
  }
  auto* shared = sycl::malloc_shared<double>(1, queue);
  *shared = 0;
  queue.parallel_for(groups, sycl::reduction(shared, sycl::plus()), [](sycl::nd_item<1> item, auto& adds) {
    adds += static_cast<double>(item.get_global_id(0));
  });
  queue.wait();
  bool isRight = sum == total && largest == count - 1 && *shared == total;
  sycl::free(shared, queue);
  return isRight;
}

template <class T>
bool atomicsOn(sycl::queue& queue) {
  using Atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>;
  T* cells = sycl::malloc_shared<T>(3, queue);
  std::fill_n(cells, 3, 0);
  queue.parallel_for(count, [=](sycl::id<1> i) {
    Atomic(cells[0]).fetch_add(static_cast<T>(i[0]));
    Atomic(cells[1]).fetch_max(static_cast<T>(i[0]));
    for (T seen = Atomic(cells[2]).load(); !Atomic(cells[2]).compare_exchange_weak(seen, seen + 2);) continue;
  });
  queue.wait();
  bool isRight = cells[0] == total && cells[1] == count - 1 && cells[2] == 2 * count;
  sycl::free(cells, queue);
  return isRight;
}

bool atomics(sycl::queue& queue) {
  return atomicsOn<int>(queue) && atomicsOn<unsigned long>(queue) && atomicsOn<float>(queue) &&
         atomicsOn<double>(queue);
}

bool vectors(sycl::queue& queue) {
  auto body = [](sycl::nd_item<1> item) {
    sycl::vec<float, 16> x(static_cast<float>(item.get_global_id(0)));
    x = sycl::sqrt(sycl::fma(x, x, sycl::vec<float, 16>(9)));
    return x[13] + x.convert<int, sycl::rounding_mode::rtn>()[2] + static_cast<float>(sycl::half(x[0] > 0));
  };
  return eachGives(queue, body, [](int i) { return std::hypot(i, 3) + std::floor(std::hypot(i, 3)) + 1; });
}

bool maths(sycl::queue& queue) {
  auto body = [](sycl::nd_item<1> item) {
    auto x = static_cast<double>(item.get_global_id(0));
    return sycl::sin(x) + std::exp(x / 100) + std::abs(std::complex(x, 1.0)) +
           sycl::popcount(item.get_global_id(0));
  };
  return eachGives(queue, body, [](int i) {
    return std::sin(i) + std::exp(i / 100.0) + std::hypot(i, 1) + __builtin_popcount(i);
  });
}

bool specialisation(sycl::queue& queue) {
  int* out = sycl::malloc_shared<int>(1, queue);
  queue.submit([&](sycl::handler& handler) {
    handler.set_specialization_constant<factor>(7);
    sycl::stream stream(256, 64, handler);
    handler.single_task([=](sycl::kernel_handler kernel) {
      *out = kernel.get_specialization_constant<factor>();
      stream << "the factor is " << *out << sycl::endl;
    });
  });
  queue.wait();
  bool isRight = *out == 7;
  sycl::free(out, queue);
  return isRight;
}

/// Rounding goes to the nearest, and ties to even.
bool bfloats(sycl::queue& queue) {
  static constexpr std::array<std::pair<uint32_t, uint16_t>, 8> cases{{{0x3f800000, 0x3f80},
                                                                       {0x3f808000, 0x3f80},
                                                                       {0x3f818000, 0x3f82},
                                                                       {0x3f808001, 0x3f81},
                                                                       {0xc0490fdb, 0xc049},
                                                                       {0x80000000, 0x8000},
                                                                       {0x7f7fffff, 0x7f80},
                                                                       {0xff800000, 0xff80}}};
  struct Data {
    sycl::vec<float, cases.size()> given, scalars, vector;
    float nan;
  };
  auto* data = sycl::malloc_shared<Data>(1, queue);
  for (int i = 0; auto [given, rounded] : cases) data->given[i++] = std::bit_cast<float>(given);
  // Its payload lies wholly in the bits that are dropped.
  data->nan = std::bit_cast<float>(0x7f800001);
  queue.parallel_for(cases.size(), [=](sycl::id<1> id) {
    int i = static_cast<int>(id);
    data->scalars[i] = bfloat16(data->given[i]);
    if (i != 0) return;
    data->vector = data->given.convert<bfloat16>().convert<float>();
    data->nan = bfloat16(data->nan);
  });
  queue.wait();
  // icpx assumes by default that there are no NaNs, so `isnan` would not do.
  bool isRight = (std::bit_cast<uint32_t>(data->nan) & 0x7fffffff) > 0x7f800000;
  for (int i = 0; auto [given, rounded] : cases) {
    for (float result : {data->scalars[i], data->vector[i]})
      isRight &= std::bit_cast<uint32_t>(result) == uint32_t{rounded} << 16;
    ++i;
  }
  sycl::free(data, queue);
  return isRight;
}

bool recordedGraph(sycl::queue& given) {
  sycl::queue queue(given.get_context(), given.get_device(), sycl::property::queue::in_order());
  int* step = sycl::malloc_device<int>(count, queue);
  int* sums = sycl::malloc_device<int>(count, queue);
  int* out = sycl::malloc_host<int>(count, queue);
  queue.memset(sums, 0, count * sizeof(int)).wait();
  out[7] = -1;
  experimental::command_graph graph(queue);
  graph.begin_recording(queue);
  queue.fill(step, 2, count);
  queue.parallel_for(count, [=](sycl::id<1> i) { step[i] += static_cast<int>(i); });
  queue.parallel_for(count, [=](sycl::id<1> i) { sums[i] += step[i]; });
  queue.memcpy(out, sums, count * sizeof(int));
  graph.end_recording();
  auto executable = graph.finalize();
  bool isRight = out[7] == -1;
  for (int replay = 0; replay < 20; ++replay) queue.ext_oneapi_graph(executable);
  queue.wait();
  for (int i = 0; i < count; ++i) isRight &= out[i] == 20 * (2 + i);
  for (int* block : {step, sums, out}) sycl::free(block, queue);
  return isRight;
}

/// A diamond, whose edges follow from its accessors.
void squareByGraph(sycl::queue& queue, sycl::buffer<int>& left) {
  sycl::buffer<int> top(count);
  sycl::buffer<int> right(count);
  experimental::command_graph graph(queue, experimental::property::graph::assume_buffer_outlives_graph());
  graph.add([&](sycl::handler& handler) {
    sycl::accessor to(top, handler, sycl::write_only, sycl::no_init);
    handler.parallel_for(count, [=](sycl::id<1> i) { to[i] = static_cast<int>(i); });
  });
  for (sycl::buffer<int>* side : {&left, &right})
    graph.add([&](sycl::handler& handler) {
      handler.copy(sycl::accessor(top, handler, sycl::read_only),
                   sycl::accessor(*side, handler, sycl::write_only, sycl::no_init));
    });
  graph.add([&](sycl::handler& handler) {
    sycl::accessor to(left, handler);
    sycl::accessor from(right, handler, sycl::read_only);
    handler.parallel_for(count, [=](sycl::id<1> i) { to[i] *= from[i]; });
  });
  queue.ext_oneapi_graph(graph.finalize()).wait();
}

bool builtGraph(sycl::queue& queue) {
  sycl::buffer<int> squares(count);
  squareByGraph(queue, squares);
  return sycl::host_accessor(squares)[9] == 81;
}

void assertThatNoneIs(sycl::queue& queue, size_t forbidden) {
  queue.parallel_for(groups, [=](sycl::nd_item<1> item) { assert(item.get_global_id(0) != forbidden); });
  queue.wait();
}

/// Ends the process, so `assertion` runs it in another.
constexpr const char* failingPart = "failing-assertion";

bool assertion(sycl::queue& queue) {
  assertThatNoneIs(queue, count);
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return false;
  const char* kind = queue.get_device().is_gpu() ? "gpu" : "cpu";
  pid_t child = fork();
  if (child == 0) {
    const rlimit noCore{};
    setrlimit(RLIMIT_CORE, &noCore);
    dup2(ends[1], STDERR_FILENO);
    execl("/proc/self/exe", "features", kind, failingPart, nullptr);
    _exit(1);
  }
  close(ends[1]);
  std::string said;
  for (char letter = 0; read(ends[0], &letter, 1) == 1;) said += letter;
  close(ends[0]);
  int status = 0;
  bool isRight = waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
  for (const char* words : {"features.cpp:", "global id: [70,0,0], local id: [6,0,0]",
                            "Assertion `item.get_global_id(0) != forbidden` failed"})
    isRight &= said.find(words) != std::string::npos;
  if (!isRight) std::cout << "The child ended with status " << status << ", and said: " << said << '\n';
  return isRight;
}

struct Part {
  std::string_view name;
  bool (*check)(sycl::queue&);
  /// Weft's devices have all of these, so a part fails without its own.
  std::optional<sycl::aspect> aspect = {};
};

constexpr std::array parts{Part{"accessors", accessors},
                           Part{"unified-memory", unifiedMemory},
                           Part{"local-memory", localMemory},
                           Part{"group-algorithms", groupAlgorithms},
                           Part{"sub-groups", subGroups},
                           Part{"reductions", reductions},
                           Part{"atomics", atomics},
                           Part{"vectors", vectors},
                           Part{"maths", maths},
                           Part{"specialisation", specialisation},
                           Part{"bfloat16", bfloats},
                           Part{"recorded-graph", recordedGraph, sycl::aspect::ext_oneapi_limited_graph},
                           Part{"built-graph", builtGraph, sycl::aspect::ext_oneapi_limited_graph},
                           Part{"assertion", assertion, sycl::aspect::ext_oneapi_native_assert}};

/// Empty if the part is right.
std::string faultOf(const Part& part, sycl::queue& queue) try {
  if (part.aspect && !queue.get_device().has(*part.aspect)) return "NOT OFFERED";
  return part.check(queue) ? "" : "WRONG";
} catch (const sycl::exception& error) {
  return std::string("FAILED: ") + error.what();
}

} // namespace

int main(int argc, char** argv) try {
  std::string_view kind = argc > 1 ? argv[1] : "cpu";
  std::string_view only = argc > 2 ? argv[2] : "";
  bool isKnown = only.empty() || only == failingPart || std::ranges::count(parts, only, &Part::name);
  if (argc > 3 || (kind != "cpu" && kind != "gpu") || !isKnown) {
    std::cerr << "usage: features [cpu | gpu] [PART]\n";
    return 2;
  }
  sycl::queue queue(kind == "gpu" ? sycl::gpu_selector_v : sycl::cpu_selector_v);
  if (only == failingPart) {
    assertThatNoneIs(queue, 70);
    return 1;
  }
  sycl::device device = queue.get_device();
  std::cout << std::unitbuf << device.get_platform().get_info<sycl::info::platform::name>() << ": "
            << device.get_info<sycl::info::device::name>() << '\n';
  bool isRight = true;
  for (const Part& part : parts) {
    if (!only.empty() && part.name != only) continue;
    std::string fault = faultOf(part, queue);
    std::cout << part.name << ": " << (fault.empty() ? "right" : fault) << '\n';
    isRight &= fault.empty();
  }
  return isRight ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
