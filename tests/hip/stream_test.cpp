// Queues, events and command buffers on the stand-in's cards.
#include "hip/fixture.h"
#include "support/recording.h"

#include <thread>

namespace weft::test::hip {
namespace {

class HipStreamTest : public HipTest {
protected:
  HipStreamTest() { setArguments(kernel, numbers, 1); }

  /// Unoptimised, so that no launch is timed for tuning.
  Owned<cl_kernel> kernel = buildKernel(addSource, "-cl-opt-disable");
  Owned<cl_mem> numbers = upload(from(0, 64));
};

TEST_F(HipStreamTest, LaunchesWithoutEventsKeepTheirOrderAndTheirArguments) {
  holdLaunches(true);
  for (int step = 0; step < 200; ++step) {
    setArguments(kernel, numbers, step);
    check(enqueue(kernel, {{64}}));
  }
  // The runtime may mark the stream once, to learn when the first of them is over.
  EXPECT_LE(count("hipEventRecord"), 1);
  holdLaunches(false);
  EXPECT_EQ(download<int>(numbers), from(199 * 200 / 2, 64));
  std::vector<int> steps;
  for (const Launch& launch : takeLaunches()) steps.push_back(argumentAt<int>(launch, 8));
  EXPECT_EQ(steps, from(0, 200));
}

TEST_F(HipStreamTest, AnEventEndsOnlyWhenTheCardHasGotThere) {
  holdLaunches(true);
  Owned first = start(kernel, 64);
  Owned second = start(kernel, 64);
  check(clFlush(queue));
  while (count("hipModuleLaunchKernel") < 2 || count("hipEventQuery") < 3) std::this_thread::yield();
  EXPECT_GT(statusOf(first), CL_COMPLETE);
  holdLaunches(false);
  // Nobody waits, so the runtime's own thread must notice.
  while (statusOf(second) > CL_COMPLETE) std::this_thread::yield();
  EXPECT_EQ(statusOf(first), CL_COMPLETE);
  EXPECT_EQ(takeLaunches().size(), 2);
}

TEST_F(HipStreamTest, AQueueWaitsForAnotherOnTheCard) {
  EXPECT_EQ(download<int>(numbers), from(0, 64));
  holdLaunches(true);
  Owned first = start(kernel, 64);
  check(clFlush(queue));
  Owned other = makeQueue(0);
  setArguments(kernel, numbers, 10);
  size_t items = 64;
  cl_event awaited = first;
  check(clEnqueueNDRangeKernel(other, kernel, 1, nullptr, &items, nullptr, 1, &awaited, nullptr));
  holdLaunches(false);
  check(clFinish(other));
  EXPECT_EQ(count("hipStreamWaitEvent"), 1);
  std::vector<int> steps;
  for (const Launch& launch : takeLaunches()) steps.push_back(argumentAt<int>(launch, 8));
  EXPECT_EQ(steps, (std::vector{1, 10}));
}

TEST_F(HipStreamTest, ALaunchKeepsItsBufferAndItsCodeUntilItHasRun) {
  holdLaunches(true);
  check(enqueue(kernel, {{64}}));
  // The stand-in objects if either is gone when the launch runs.
  numbers.reset();
  kernel.reset();
  holdLaunches(false);
  check(clFinish(queue));
  std::vector<Launch> launches = takeLaunches();
  ASSERT_EQ(launches.size(), 1);
  auto address = argumentAt<uint64_t>(launches[0], 0);
  while (isAllocated(address) || launches[0].module.use_count() > 1) std::this_thread::yield();
}

TEST_F(HipStreamTest, TheApplicationsCardStaysCurrent) {
  hipSetDevice(2);
  EXPECT_EQ(await(start(kernel, 64)), CL_COMPLETE);
  int current = 0;
  hipGetDevice(&current);
  EXPECT_EQ(current, 2);
  EXPECT_EQ(takeLaunches().at(0).card, 1);
  hipSetDevice(0);
}

TEST_F(HipStreamTest, ARefusedLaunchFailsAloneAndSaysWhy) {
  failNext("hipModuleLaunchKernel", outOfMemory);
  EXPECT_EQ(await(start(kernel, 64)), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(errors, "launching kernel 'k' failed on the GPU: out of memory (hipErrorOutOfMemory)");
  EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(await(start(kernel, 64)), CL_COMPLETE);
  EXPECT_EQ(download<int>(numbers), from(1, 64));
}

TEST_F(HipStreamTest, ARefusedLaunchWithoutAnEventReachesTheCallback) {
  failNext("hipModuleLaunchKernel", launchFailure);
  check(enqueue(kernel, {{64}}));
  EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
  EXPECT_NE(errors.find("launching kernel 'k' failed"), std::string::npos) << errors;
  EXPECT_TRUE(takeLaunches().empty());
}

TEST_F(HipStreamTest, AFaultThatShowsLaterNamesTheKernel) {
  failNext("hipEventQuery", launchFailure);
  EXPECT_EQ(await(start(kernel, 64)), CL_OUT_OF_RESOURCES);
  EXPECT_NE(errors.find("kernel 'k', or work near it, failed"), std::string::npos) << errors;
  EXPECT_EQ(clFinish(queue), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(await(start(kernel, 64)), CL_COMPLETE);
}

TEST_F(HipStreamTest, ProfilingGivesTheCardsTime) {
  queue = makeQueue(CL_QUEUE_PROFILING_ENABLE);
  watch([](const Launch&) { return 250'000; });
  Owned event = start(kernel, 64);
  ASSERT_EQ(await(event), CL_COMPLETE);
  auto time = [&](cl_profiling_info name) { return query<cl_ulong>(clGetEventProfilingInfo, event, name); };
  EXPECT_EQ(time(CL_PROFILING_COMMAND_END) - time(CL_PROFILING_COMMAND_START), 250'000);
  EXPECT_GE(time(CL_PROFILING_COMMAND_START), time(CL_PROFILING_COMMAND_SUBMIT));
}

TEST_F(HipStreamTest, ACommandBufferBecomesAGraph) {
  Recording recording(platform, queue);
  for (int step : {1, 10, 100}) {
    setArguments(kernel, numbers, step);
    check(recording.launch(kernel, 64));
  }
  check(recording.finalise());
  for (int replay = 0; replay < 20; ++replay) ASSERT_EQ(await(recording.replay()), CL_COMPLETE);
  EXPECT_EQ(download<int>(numbers), from(20 * 111, 64));
  // The first and the sixteenth go step by step, and the one after each is captured.
  EXPECT_EQ(count("hipGraphLaunch"), 18);
  EXPECT_EQ(count("hipModuleLaunchKernel"), 4 * 3);
  EXPECT_EQ(count("hipGraphDestroy"), 2);
}

TEST_F(HipStreamTest, ACommandBufferRunsStepByStepIfItsGraphIsRefused) {
  Recording recording(platform, queue);
  for (int step = 0; step < 2; ++step) check(recording.launch(kernel, 64));
  check(recording.finalise());
  failNext("hipGraphInstantiateWithFlags", outOfMemory);
  for (int replay = 0; replay < 5; ++replay) ASSERT_EQ(await(recording.replay()), CL_COMPLETE);
  EXPECT_EQ(download<int>(numbers), from(10, 64));
  EXPECT_EQ(count("hipStreamBeginCapture"), 1);
  EXPECT_EQ(count("hipGraphLaunch"), 0);
}

TEST_F(HipStreamTest, PrintfRecordsAreFetchedAndPrinted) {
  Owned printer = buildKernel(R"(kernel void k() { printf("item %d\n", 7); })");
  watch([](const Launch& launch) {
    struct Buffer {
      uint32_t used, room, size, count;
      std::array<uint8_t, 8> description;
      uint64_t word;
      std::array<char, 16> format;
    };
    auto address = reinterpret_cast<uintptr_t>(gridOf(launch).range.host);
    auto& buffer = *reinterpret_cast<Buffer*>(reach(launch, address, sizeof(Buffer)));
    EXPECT_EQ(buffer.used, 0);
    reach(launch, address, 8 + buffer.room);
    buffer = {40, buffer.room, 40, 1, {0, 32, 1}, 7, {"item %d\n"}};
    return 1000;
  });
  testing::internal::CaptureStdout();
  for (int round = 0; round < 2; ++round) check(enqueue(printer, {{1}}));
  check(clFinish(queue));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "item 7\nitem 7\n");
}

} // namespace
} // namespace weft::test::hip
