// cl_khr_command_buffer. These tests run with WEFT_DEVICES=cpu,fpga.
#include "support/recording.h"

#include <algorithm>
#include <thread>

namespace weft::test {
namespace {

class ReplayTest : public OpenClTest {
protected:
  static cl_int waitFor(cl_event event) {
    clWaitForEvents(1, &event);
    return statusOf(event);
  }
};

const char* const appendDigit =
    "kernel void k(global long* x, int d) { x[get_global_id(0)] = x[get_global_id(0)] * 10 + d; }";

TEST_F(ReplayTest, CommandsOfEverySizeRunInOrderWithTheirRecordedArguments) {
  const size_t count = 1 << 18;
  Owned digit = makeKernel(appendDigit);
  Owned loop =
      makeKernel("kernel void k(global long* x, int n) { while (n--) x[n % 2] = x[n % 2] * 10 + 7; }");
  Owned out = upload(std::vector<cl_long>(2));
  for (cl_command_queue_properties flags : {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
    Recording recording(platform, makeQueue(flags));
    {
      Owned scratch = upload(std::vector<cl_long>(count));
      const cl_long one = 1;
      check(recording.record("clCommandFillBufferKHR", scratch.get(), static_cast<const void*>(&one),
                             sizeof one, size_t{0}, count * sizeof one));
      for (auto [items, value] : {std::pair<size_t, int>{1, 2}, {count, 3}, {0, 9}, {2, 4}}) {
        setArguments(digit, scratch, value);
        check(recording.launch(digit, items));
      }
      check(recording.record("clCommandBarrierWithWaitListKHR"));
      setArguments(loop, scratch, 3);
      check(recording.launch(loop, 1));
      check(recording.record("clCommandCopyBufferKHR", scratch.get(), out.get(), size_t{0}, size_t{0},
                             2 * sizeof one));
    }
    check(recording.finalise());
    // The loop is found to be brief, and then joins its neighbours.
    for (int round = 0; round < 3; ++round) {
      EXPECT_EQ(waitFor(recording.replay()), CL_COMPLETE);
      EXPECT_EQ(download<cl_long>(out), (std::vector<cl_long>{123477, 1347}));
    }
  }
}

TEST_F(ReplayTest, AReplayOutlivesItsBufferAndFailsWithItsWaitList) {
  const size_t count = 1 << 16;
  Owned kernel = makeKernel(appendDigit);
  Owned out = upload(std::vector<cl_long>(count));
  Owned good = create(clCreateUserEvent, context);
  Owned bad = create(clCreateUserEvent, context);
  Owned<cl_event> failing;
  {
    Recording recording(platform, queue);
    setArguments(kernel, out, 5);
    for (size_t items : {size_t{1}, count, size_t{1}}) check(recording.launch(kernel, items));
    check(recording.finalise());
    recording.replay(nullptr, good);
    failing = recording.replay(nullptr, bad);
    kernel.reset();
  }
  check(clSetUserEventStatus(bad, -1));
  check(clSetUserEventStatus(good, CL_COMPLETE));
  EXPECT_LT(waitFor(failing), 0);
  EXPECT_EQ(download<cl_long>(out)[0], 555);
}

TEST_F(ReplayTest, ThreadsMayReplayOneBufferAtOnce) {
  Owned kernel = makeKernel("kernel void k(global int* x, int n) { while (n--) atomic_inc(x); }");
  Owned total = upload(std::vector{0});
  setArguments(kernel, total, 2);
  Recording recording(platform, queue);
  for (int i = 0; i < 5; ++i) check(recording.launch(kernel, 3));
  check(recording.finalise());
  auto replayMany = [&] {
    Owned own = makeQueue(0);
    for (int i = 0; i < 200; ++i) waitFor(recording.replay(own));
  };
  {
    std::jthread other(replayMany);
    replayMany();
  }
  EXPECT_EQ(download<int>(total), std::vector{2 * 200 * 5 * 3 * 2});
}

TEST_F(ReplayTest, TheEventsTimesSpanAllTheCommands) {
  const size_t count = 1 << 16;
  Owned kernel = makeKernel(appendDigit);
  Owned out = upload(std::vector<cl_long>(count));
  setArguments(kernel, out, 1);
  Recording recording(platform, makeQueue(CL_QUEUE_PROFILING_ENABLE));
  for (size_t items : {size_t{1}, count}) check(recording.launch(kernel, items));
  check(recording.finalise());
  Owned event = recording.replay();
  ASSERT_EQ(waitFor(event), CL_COMPLETE);
  EXPECT_EQ(query<cl_uint>(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE), khr::commandBufferCommand);
  std::vector<cl_ulong> times;
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; ++name)
    times.push_back(query<cl_ulong>(clGetEventProfilingInfo, event, name));
  EXPECT_TRUE(times[0] != 0 && std::ranges::is_sorted(times));
}

TEST_F(ReplayTest, KernelsInTwoBuffersMeetAtAChannel) {
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, nullptr));
  context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  queue = makeQueue(0);
  Owned program = fromSource(R"(channel int c;
    kernel void send() { for (int i = 1; i <= 100; ++i) write_channel_intel(c, i); }
    kernel void take(global int* sum) { for (int i = 0; i < 100; ++i) *sum += read_channel_intel(c); })");
  ASSERT_EQ(build(program), CL_SUCCESS) << buildLog(program);
  Owned take = create(clCreateKernel, program, "take");
  Owned sum = upload(std::vector{0});
  setArguments(take, sum);
  Recording sender(platform, makeQueue(0));
  Recording taker(platform, queue);
  check(sender.launch(create(clCreateKernel, program, "send"), 1));
  check(taker.launch(take, 1));
  for (Recording* recording : {&sender, &taker}) {
    check(recording->finalise());
    recording->replay();
    recording->replay();
  }
  EXPECT_EQ(download<int>(sum), std::vector{2 * 5050});
}

TEST_F(ReplayTest, MistakesAreFoundWhenTheyAreRecorded) {
  Owned kernel = makeKernel(appendDigit);
  Owned out = upload(std::vector<cl_long>(2));
  Recording recording(platform, queue);
  EXPECT_EQ(recording.launch(kernel, 1), CL_INVALID_KERNEL_ARGS);
  EXPECT_EQ(recording.record("clCommandCopyBufferKHR", out.get(), out.get(), size_t{0}, size_t{4}, size_t{8}),
            CL_MEM_COPY_OVERLAP);
  recording.lastPoint = 1;
  EXPECT_EQ(recording.record("clCommandBarrierWithWaitListKHR"), khr::invalidSyncPointWaitList);
  EXPECT_ANY_THROW(recording.replay());
  check(recording.finalise());
  EXPECT_EQ(recording.finalise(), CL_INVALID_OPERATION);
  EXPECT_EQ(waitFor(recording.replay()), CL_COMPLETE);
}

TEST_F(ReplayTest, NoOtherCommandComesBetweenThoseOfAReplay) {
  const size_t count = 4096, steps = 20;
  Owned scratch = upload(std::vector<int>(count));
  auto replayMany = [&](int number) {
    Owned out = upload(std::vector<int>(count * steps));
    Recording recording(platform, queue);
    const size_t bytes = count * sizeof number;
    for (size_t step = 0; step < steps; ++step) {
      check(recording.record("clCommandFillBufferKHR", scratch.get(), static_cast<const void*>(&number),
                             sizeof number, size_t{0}, bytes));
      check(recording.record("clCommandCopyBufferKHR", scratch.get(), out.get(), size_t{0}, step * bytes,
                             bytes));
    }
    check(recording.finalise());
    for (int round = 0; round < 500; ++round) {
      recording.replay();
      ASSERT_EQ(std::ranges::count(download<int>(out), number), count * steps);
    }
  };
  std::jthread other(replayMany, 1);
  replayMany(2);
}

} // namespace
} // namespace weft::test
