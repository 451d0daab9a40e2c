// cl_khr_command_buffer_mutable_dispatch.
#include "support/recording.h"

namespace weft::test {
namespace {

class UpdateTest : public OpenClTest {
protected:
  cl_int setDigit(khr::MutableHandle command, int digit) {
    khr::Setting argument{1, sizeof digit, &digit};
    return recording.update({{.command = command, .argumentCount = 1, .arguments = &argument}});
  }

  Owned<cl_kernel> kernel = makeKernel(
      "kernel void k(global int* x, int d) { x[get_global_id(0)] = x[get_global_id(0)] * 10 + d; }");
  Owned<cl_mem> numbers = upload(std::vector<int>(3));
  Recording recording{platform, queue, khr::mutableFlag | khr::simultaneousUseFlag};
};

TEST_F(UpdateTest, AReplayThatIsWaitingKeepsItsValues) {
  setArguments(kernel, numbers, 1);
  khr::MutableHandle command = recording.launchMutably(kernel, 3);
  check(recording.finalise());
  Owned gate = create(clCreateUserEvent, context);
  recording.replay(nullptr, gate);
  check(setDigit(command, 2));
  recording.replay();
  const size_t one = 1;
  check(recording.update({{.command = command, .offset = &one, .globalSize = &one}}));
  for (int i = 0; i < 3; ++i) recording.replay();
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(download<int>(numbers), (std::vector{12, 12222, 12}));
}

TEST_F(UpdateTest, AnUpdateWithAMistakeChangesNothing) {
  setArguments(kernel, numbers, 1);
  khr::MutableHandle first = recording.launchMutably(kernel, 3);
  khr::MutableHandle second = recording.launchMutably(kernel, 3, khr::localSizeField);
  EXPECT_EQ(setDigit(first, 5), CL_INVALID_OPERATION);
  check(recording.finalise());
  const size_t one = 1;
  const size_t huge = 1 << 20;
  khr::LaunchChange valid{.command = first, .globalSize = &one};
  EXPECT_EQ(recording.update({valid, {.command = second, .globalSize = &one}}), CL_INVALID_OPERATION);
  EXPECT_EQ(recording.update({valid, {.command = second, .localSize = &huge}}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(recording.update({valid, {}}), khr::invalidMutableCommand);
  recording.replay();
  EXPECT_EQ(download<int>(numbers), (std::vector{11, 11, 11}));
}

TEST_F(UpdateTest, ArgumentsMayComeAfterTheRecording) {
  setArguments(kernel, numbers);
  khr::MutableHandle command = recording.launchMutably(kernel, 2);
  check(recording.finalise());
  EXPECT_EQ(recording.state(), khr::finalisedState);
  EXPECT_THROW(recording.replay(), std::runtime_error);
  kernel.reset();
  check(setDigit(command, 7));
  EXPECT_EQ(recording.state(), khr::executableState);
  recording.replay();
  EXPECT_EQ(download<int>(numbers), (std::vector{7, 7, 0}));
}

TEST_F(UpdateTest, ABufferThatIsReplacedIsLetGo) {
  setArguments(kernel, numbers, 1);
  khr::MutableHandle command = recording.launchMutably(kernel, 3);
  check(recording.finalise());
  bool isGone = false;
  check(clSetMemObjectDestructorCallback(
      numbers, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &isGone));
  numbers = upload(std::vector{4, 5, 6});
  EXPECT_FALSE(isGone);
  cl_mem handle = numbers;
  khr::Setting argument{0, sizeof(cl_mem), static_cast<const void*>(&handle)};
  check(recording.update({{.command = command, .argumentCount = 1, .arguments = &argument}}));
  EXPECT_TRUE(isGone);
  recording.replay();
  EXPECT_EQ(download<int>(numbers), (std::vector{41, 51, 61}));
}

} // namespace
} // namespace weft::test
