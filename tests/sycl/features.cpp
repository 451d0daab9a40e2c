// What SYCL programs use, on the first OpenCL device. Prints a line for each part, and fails if one is wrong.
#include <sycl/sycl.hpp>

#include <complex>
#include <iostream>
#include <numeric>

namespace {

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

bool subGroups(sycl::queue& queue) {
  auto* out = sycl::malloc_shared<int>(count, queue);
  queue.parallel_for(groups, [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(16)]] {
    sycl::sub_group group = item.get_sub_group();
    int me = static_cast<int>(group.get_local_linear_id());
    out[item.get_global_id(0)] = sycl::reduce_over_group(group, me, sycl::plus()) +
                                 sycl::reduce_over_group(group, me, sycl::bit_xor()) +
                                 sycl::permute_group_by_xor(group, me, 1) +
                                 sycl::select_from_group(group, me, 3) +
                                 sycl::shift_group_left(group, sycl::int2(me), 1).y() * (me < 15);
  });
  queue.wait();
  bool isRight = out[16] == 120 + 1 + 3 + 1 && out[31] == 120 + 14 + 3;
  sycl::free(out, queue);
  return isRight;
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

} // namespace

int main() try {
  sycl::queue queue;
  std::cout << queue.get_device().get_platform().get_info<sycl::info::platform::name>() << '\n';
  const std::initializer_list<std::pair<const char*, bool (*)(sycl::queue&)>> parts{
      {"accessors", accessors},
      {"unified memory", unifiedMemory},
      {"local memory", localMemory},
      {"group algorithms", groupAlgorithms},
      {"sub-groups", subGroups},
      {"reductions", reductions},
      {"atomics", atomics},
      {"vectors", vectors},
      {"maths", maths},
      {"specialisation", specialisation}};
  bool isRight = true;
  for (auto [name, part] : parts) {
    bool passes = part(queue);
    std::cout << name << (passes ? ": right\n" : ": WRONG\n");
    isRight &= passes;
  }
  return isRight ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
