// Device-side enqueue.
#include "support/recording.h"

namespace weft::test {
namespace {

class EnqueueTest : public OpenClTest {
protected:
  static constexpr cl_command_queue_properties onDevice =
      CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

  Owned<cl_kernel> parent(const std::string& source, const std::string& options = {}) const {
    return makeKernel(
        "#define ENQUEUE(...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, __VA_ARGS__)\n" +
            source,
        "-cl-std=CL2.0 " + options);
  }

  Owned<cl_command_queue> defaultQueue = makeQueue(onDevice | CL_QUEUE_ON_DEVICE_DEFAULT);
};

const char* const addToRows = R"(
    kernel void k(global int* out) {
      int row = get_global_id(0);
      float3 captured = (float3)(row, 2, 3);
      out[row * 5] = 100;
      ENQUEUE(ndrange_1D(1, 4, 4), ^{ out[row * 5 + get_global_id(0)] += out[row * 5] + captured.x * get_global_id(0); });
    })";

TEST_F(EnqueueTest, ChildrenSeeTheirParentsWritesAndCopiesOfWhatTheyCapture) {
  for (const char* options : {"", "--vectorize=off", "-cl-opt-disable"}) {
    std::vector<int> out = run<int>(parent(addToRows, options), {{70}}, 350);
    for (int i = 0; i < 350; ++i) ASSERT_EQ(out[i], 100 + i / 5 * (i % 5)) << options << ' ' << i;
  }
}

TEST_F(EnqueueTest, BlocksTakeLocalMemoryAndHaveBarriers) {
  Owned kernel = parent(R"(
      kernel void k(global int* out) {
        void (^reverse)(local void*) = ^(local void* bytes) {
          local int* tile = bytes;
          tile[get_local_id(0)] = get_global_id(0);
          barrier(CLK_LOCAL_MEM_FENCE);
          out[get_global_id(0)] = tile[2 - get_local_id(0)];
        };
        out[6] = get_kernel_work_group_size(reverse) >= 3;
        ENQUEUE(ndrange_1D(6, 3), reverse, 12U);
      })");
  EXPECT_EQ(run<int>(kernel, {{1}}, 7), (std::vector{2, 1, 0, 5, 4, 3, 1}));
}

TEST_F(EnqueueTest, EventsAndMarkersOrderChildren) {
  Owned kernel = parent(R"(
      kernel void k(global int* out) {
        clk_event_t gate = create_user_event(), second, marker;
        ENQUEUE(ndrange_1D(1), 1, &gate, &second, ^{ *out = *out * 10 + 2; });
        enqueue_marker(get_default_queue(), 1, &second, &marker);
        ENQUEUE(ndrange_1D(1), 1, &marker, NULL, ^{ *out = *out * 10 + 3; });
        ENQUEUE(ndrange_1D(1), ^{ *out = 1; set_user_event_status(gate, CL_COMPLETE); release_event(gate); });
        out[1] = is_valid_event(second) && !is_valid_event(CLK_NULL_EVENT) && second != marker;
        release_event(second);
        release_event(marker);
      })");
  EXPECT_EQ(run<int>(kernel, {{1}}, 2), (std::vector{123, 1}));
}

TEST_F(EnqueueTest, AKernelEndsAfterAllItsGenerationsHoweverMany) {
  Owned kernel = parent(R"(
      void descend(global int* out, int left) {
        ++*out;
        if (left) ENQUEUE(ndrange_1D(1), ^{ descend(out, left - 1); });
      }
      kernel void k(global int* out) { descend(out, 49999); })");
  queue = makeQueue(CL_QUEUE_PROFILING_ENABLE);
  Owned out = upload(std::vector{0});
  setArguments(kernel, out);
  const size_t one = 1;
  cl_event handle = nullptr;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, &handle));
  Owned event(handle);
  kernel.reset();
  EXPECT_EQ(download<int>(out), std::vector{50000});
  EXPECT_LT(query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END),
            query<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_COMPLETE));
}

TEST_F(EnqueueTest, AChildsFailureIsItsParents) {
  Owned kernel = parent(R"(
      kernel void k(global int* out) {
        clk_event_t gate = create_user_event();
        ENQUEUE(ndrange_1D(1), 1, &gate, NULL, ^{ out[0] = 1; });
        ENQUEUE(ndrange_1D(1), ^{ out[1] = 1; });
        set_user_event_status(gate, -3);
        release_event(gate);
      })");
  Owned out = upload(std::vector{0, 0});
  setArguments(kernel, out);
  check(enqueue(kernel, {{1}}));
  EXPECT_NE(clFinish(queue), CL_SUCCESS);
  EXPECT_EQ(download<int>(out), (std::vector{0, 1}));
}

TEST_F(EnqueueTest, MistakesHaveTheirOwnCodesWithDebugging) {
  const char* source = R"(
      kernel void k(global int* out) {
        void (^nothing)(void) = ^{};
        queue_t none = CLK_NULL_QUEUE;
        out[0] = enqueue_kernel(none, 0, ndrange_1D(1), nothing);
        out[1] = ENQUEUE(ndrange_1D(1 << 20, 1 << 20), nothing);
        out[2] = ENQUEUE(ndrange_1D(1), 1, NULL, NULL, nothing);
        out[3] = ENQUEUE(ndrange_1D(1), ^(local void* p) {}, 0U);
        out[4] = ENQUEUE(ndrange_1D(1), ^(local void* p) {}, UINT_MAX);
        out[5] = ENQUEUE(ndrange_1D(0), nothing);
      })";
  EXPECT_EQ(run<int>(parent(source), {{1}}, 6), (std::vector{-101, -101, -101, -101, -101, 0}));
  EXPECT_EQ(run<int>(parent(source, "-g"), {{1}}, 6), (std::vector{-102, -160, -57, -51, -5, 0}));
}

TEST_F(EnqueueTest, TheDefaultQueueLastsWhileTheApplicationHoldsIt) {
  Owned kernel = parent(R"(kernel void k(global int* out, queue_t given) {
                             *out = get_default_queue() == given ? 1 : get_default_queue() == CLK_NULL_QUEUE ? 2 : 3; })");
  Owned other = makeQueue(onDevice);
  EXPECT_EQ(makeQueue(onDevice | CL_QUEUE_ON_DEVICE_DEFAULT).get(), defaultQueue.get());
  EXPECT_EQ(run<int>(kernel, {{1}}, 1, other.get()), std::vector{3});
  check(clSetDefaultDeviceCommandQueue(context, device, other));
  EXPECT_EQ(run<int>(kernel, {{1}}, 1, other.get()), std::vector{1});
  other.reset();
  EXPECT_EQ(run<int>(kernel, {{1}}, 1, defaultQueue.get()), std::vector{2});
}

TEST_F(EnqueueTest, TheHostSeesNoBlocksAndCannotUseADevicesQueue) {
  Owned kernel = parent(addToRows);
  EXPECT_EQ(query<std::string>(clGetProgramInfo,
                               query<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM),
                               CL_PROGRAM_KERNEL_NAMES),
            "k");
  EXPECT_EQ(clEnqueueMarkerWithWaitList(defaultQueue, 0, nullptr, nullptr), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clFinish(defaultQueue), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(context, device, queue), CL_INVALID_COMMAND_QUEUE);
}

TEST_F(EnqueueTest, LinkedSourcesKeepTheirOwnBlocks) {
  std::vector<Owned<cl_program>> objects;
  for (std::string text : {"static void f(global int* p) { ADD(1); } void other(global int* p) { f(p); }",
                           "static void f(global int* p) { ADD(10); } void other(global int*); kernel void "
                           "k(global int* p) { f(p); other(p); }"}) {
    objects.push_back(fromSource(
        "#define ADD(n) enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ atomic_add(p, n); })\n" +
        text));
    check(
        clCompileProgram(objects.back(), 0, nullptr, "-cl-std=CL2.0", 0, nullptr, nullptr, nullptr, nullptr));
  }
  std::array<cl_program, 2> handles{objects[0], objects[1]};
  Owned linked = create(clLinkProgram, context, 0, nullptr, "", 2, handles.data(), nullptr, nullptr);
  std::string binary = binaryOf(linked);
  size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  Owned stored = create(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, nullptr);
  check(build(stored));
  EXPECT_EQ(run<int>(create(clCreateKernel, stored, "k"), {{1}}, 1), std::vector{11});
}

TEST_F(EnqueueTest, ACommandBufferWaitsForEachKernelsChildren) {
  Owned kernel = parent(
      "kernel void k(global int* out) { int seen = *out; ENQUEUE(ndrange_1D(1), ^{ *out = seen + 1; }); }");
  Owned out = upload(std::vector{0});
  setArguments(kernel, out);
  Recording recording(platform, queue);
  for (int i = 0; i < 3; ++i) check(recording.launch(kernel, 1));
  check(recording.finalise());
  for (int i = 0; i < 2; ++i) recording.replay();
  EXPECT_EQ(download<int>(out), std::vector{6});
}

} // namespace
} // namespace weft::test
