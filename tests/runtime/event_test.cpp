#include "support/opencl_fixture.h"

#include <algorithm>
#include <atomic>
#include <thread>

namespace weft::test {
namespace {

cl_int wait(cl_event event) { return clWaitForEvents(1, &event); }

class EventTest : public OpenClTest {
protected:
  /// Sets `cell` to `value`.
  Owned<cl_event> store(cl_command_queue on, int value, cl_event after = nullptr) {
    cl_event event = nullptr;
    check(clEnqueueFillBuffer(on, cell, &value, 4, 0, 4, after ? 1 : 0, after ? &after : nullptr, &event));
    return Owned(event);
  }

  int stored() { return download<int>(cell)[0]; }

  Owned<cl_mem> cell = upload(std::vector{0});
  Owned<cl_event> gate = create(clCreateUserEvent, context);
};

TEST_F(EventTest, AUserEventHoldsBackTheRestOfTheQueue) {
  Owned first = store(queue, 1, gate);
  Owned second = store(queue, 2);
  EXPECT_EQ(statusOf(second), CL_QUEUED);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(stored(), 2);
  EXPECT_EQ(statusOf(first), CL_COMPLETE);
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  EXPECT_EQ(clSetUserEventStatus(first, CL_COMPLETE), CL_INVALID_EVENT);
}

TEST_F(EventTest, FailurePassesAlongWaitListsAndLeavesTheQueueUsable) {
  Owned other = makeQueue(0);
  Owned first = store(queue, 1, gate);
  Owned second = store(other, 2, first);
  check(clSetUserEventStatus(gate, -9));
  EXPECT_EQ(wait(second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(statusOf(first), 0);

  int value = -1;
  cl_event failed = gate;
  EXPECT_EQ(clEnqueueReadBuffer(queue, cell, CL_TRUE, 0, 4, &value, 1, &failed, nullptr),
            CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(value, -1);
  EXPECT_EQ(stored(), 0);
}

TEST_F(EventTest, AWaitReachesIntoOtherQueues) {
  Owned other = makeQueue(0);
  for (int i = 0; i < 200; i += 2) {
    check(wait(store(queue, i + 1, store(other, i))));
    ASSERT_EQ(stored(), i + 1);
  }
}

TEST_F(EventTest, OutOfOrderCommandsOvertakeUpToABarrier) {
  Owned loose = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  Owned held = store(loose, 1, gate);
  check(wait(store(loose, 2)));
  check(clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr));
  Owned last = store(loose, 3);
  EXPECT_EQ(statusOf(last), CL_QUEUED);
  EXPECT_EQ(stored(), 2);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(loose));
  EXPECT_EQ(stored(), 3);
}

TEST_F(EventTest, ALongChainOfMarkersUnwinds) {
  store(queue, 1, gate);
  for (int i = 0; i < 200'000; ++i) check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(stored(), 1);
}

TEST_F(EventTest, EachCallbackRunsOnceWithItsStatus) {
  static std::array<std::atomic<int>, 3> calls;
  std::ranges::fill(calls, 0);
  auto count = [](cl_event, cl_int status, void*) { ++calls.at(status); };
  Owned command = store(queue, 1, gate);
  for (cl_int status : {CL_COMPLETE, CL_RUNNING, CL_SUBMITTED})
    check(clSetEventCallback(command, status, count, nullptr));
  EXPECT_EQ(calls[CL_SUBMITTED], 0);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  while (calls[CL_COMPLETE] == 0) std::this_thread::yield();
  check(clSetEventCallback(command, CL_RUNNING, count, nullptr));
  EXPECT_EQ(calls[CL_SUBMITTED], 1);
  EXPECT_EQ(calls[CL_RUNNING], 2);
  EXPECT_EQ(calls[CL_COMPLETE], 1);
}

TEST_F(EventTest, ACallbackHearsOfFailure) {
  cl_int heard = 0;
  check(clSetEventCallback(
      gate, CL_COMPLETE, [](cl_event, cl_int status, void* out) { *static_cast<cl_int*>(out) = status; },
      &heard));
  check(clSetUserEventStatus(gate, -7));
  EXPECT_EQ(heard, -7);
}

TEST_F(EventTest, WorkProceedsWithoutAFlushOrAWait) {
  std::atomic<bool> isGone = false;
  check(clSetMemObjectDestructorCallback(
      cell, [](cl_mem, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }, &isGone));
  Owned command = store(queue, 1);
  // The command lets go of the buffer when it has run.
  cell.reset();
  while (!isGone) std::this_thread::yield();
  EXPECT_EQ(wait(command), CL_SUCCESS);
}

TEST_F(EventTest, ProfilingTimesAreInOrder) {
  Owned command = store(makeQueue(CL_QUEUE_PROFILING_ENABLE), 1, gate);
  auto endCode = [](cl_event event) {
    return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr);
  };
  EXPECT_EQ(endCode(command), CL_PROFILING_INFO_NOT_AVAILABLE);
  std::vector<cl_ulong> times(1);
  check(clGetHostTimer(device, times.data()));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(wait(command));
  times.insert(times.begin(), query<cl_ulong>(clGetEventProfilingInfo, command, CL_PROFILING_COMMAND_QUEUED));
  for (auto name : {CL_PROFILING_COMMAND_SUBMIT, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END})
    times.push_back(query<cl_ulong>(clGetEventProfilingInfo, command, name));
  EXPECT_GT(times[0], 0U);
  EXPECT_TRUE(std::ranges::is_sorted(times));
  EXPECT_EQ(endCode(gate), CL_PROFILING_INFO_NOT_AVAILABLE);
}

TEST_F(EventTest, WaitListsAreChecked) {
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, nullptr, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  Owned foreign = create(clCreateUserEvent, create(clCreateContext, nullptr, 1, &device, nullptr, nullptr));
  const std::array<cl_event, 2> events{gate, foreign};
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 2, events.data(), nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(clWaitForEvents(2, events.data()), CL_INVALID_CONTEXT);
}

TEST_F(EventTest, AChainOfCallbacksNeedsNoStack) {
  struct Chain {
    cl_command_queue queue;
    cl_mem cell;
    int links = 0;
    std::atomic<bool> hasEnded = false;

    static void extend(cl_event, cl_int, void* argument) {
      Chain& chain = *static_cast<Chain*>(argument);
      if (chain.links++ == 200'000) {
        chain.hasEnded = true;
        return;
      }
      cl_event event = nullptr;
      check(clEnqueueFillBuffer(chain.queue, chain.cell, &chain.links, 4, 0, 4, 0, nullptr, &event));
      check(clSetEventCallback(Owned(event), CL_COMPLETE, extend, argument));
    }
  } chain{queue, cell};
  Chain::extend(nullptr, 0, &chain);
  while (!chain.hasEnded) std::this_thread::yield();
  EXPECT_EQ(stored(), 200'000);
}

TEST_F(EventTest, AChainOfDestructorCallbacksNeedsNoStack) {
  static std::atomic<int> left;
  left = 100'000;
  auto releaseNext = [](cl_mem, void* next) {
    --left;
    if (next) clReleaseMemObject(static_cast<cl_mem>(next));
  };
  cl_mem newest = nullptr;
  for (int i = left; i > 0; --i) {
    cl_mem buffer = clCreateBuffer(context, 0, 4, nullptr, nullptr);
    check(clSetMemObjectDestructorCallback(buffer, releaseNext, std::exchange(newest, buffer)));
  }
  check(clReleaseMemObject(newest));
  while (left != 0) std::this_thread::yield();
  EXPECT_EQ(stored(), 0);
}

TEST_F(EventTest, ALongWaitListHoldsUntilItsLastEvent) {
  Owned loose = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  Owned late = create(clCreateUserEvent, context);
  std::vector<Owned<cl_event>> events(20'000);
  for (Owned<cl_event>& event : events) {
    cl_event awaited = gate;
    cl_event marker = nullptr;
    check(clEnqueueMarkerWithWaitList(loose, 1, &awaited, &marker));
    event = Owned(marker);
  }
  std::vector<cl_event> list(events.begin(), events.end());
  list.push_back(late);
  check(clEnqueueBarrierWithWaitList(queue, list.size(), list.data(), nullptr));
  Owned last = store(queue, 2);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(loose));
  EXPECT_EQ(statusOf(last), CL_QUEUED);
  check(clSetUserEventStatus(late, CL_COMPLETE));
  EXPECT_EQ(stored(), 2);
}

TEST_F(EventTest, ManyBarriersOrderAnOutOfOrderQueue) {
  Owned kernel = makeKernel("kernel void k(global int* cell, int step) { *cell += *cell == step; }");
  queue = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  store(queue, 0, gate);
  constexpr int steps = 20'000;
  for (int step = 0; step < steps; ++step) {
    check(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
    setArguments(kernel, cell, step);
    check(enqueue(kernel, {{1}}));
  }
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue));
  EXPECT_EQ(stored(), steps);
}

TEST_F(EventTest, AWaitIsNotCaughtInAnUnrelatedKernel) {
  if (query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS) == 1)
    GTEST_SKIP() << "two kernels cannot run at once";
  Owned server = makeKernel("kernel void k(global int* stop) { while (atomic_or(stop, 0) == 0) {} }");
  Owned count = makeKernel("kernel void k(global int* cell, int n) { while (n--) atomic_inc(cell); }");
  queue = makeQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  setArguments(count, cell, 3);
  for (int round = 0; round < 5; ++round) {
    std::atomic<int> stop = 0;
    check(clSetKernelArgSVMPointer(server, 0, &stop));
    check(enqueue(server, {{1}}));
    cl_event counted = nullptr;
    check(clEnqueueTask(queue, count, 0, nullptr, &counted));
    check(wait(Owned(counted)));
    stop = 1;
    check(clFinish(queue));
  }
  EXPECT_EQ(stored(), 15);
}

} // namespace
} // namespace weft::test
