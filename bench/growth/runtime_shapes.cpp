// Uses the runtime in one shape at one size, checks the result, and prints the CPU seconds that it took, the
// peak of resident bytes and the open descriptors. Usage: runtime_shapes SHAPE SIZE
#include "support/extension_function.h"
#include "support/recording.h"

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <latch>
#include <map>
#include <thread>

namespace weft::test {
namespace {

constexpr cl_command_queue_properties outOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
constexpr const char* counting = "kernel void k(global int* count) { atomic_inc(count); }";

size_t peakBytes() {
  std::ifstream status("/proc/self/status");
  size_t kibibytes = 0;
  for (std::string word; status >> word;)
    if (word == "VmHWM:") status >> kibibytes;
  return kibibytes << 10;
}

/// Each shape adds to `count_`, or to `calls_`, once for each unit of its size. Objects that a shape does not
/// release go with the process.
class Shapes final : public OpenClTest {
public:
  explicit Shapes(int size) : size_(size), calls_(size) { setArguments(kernel_, count_); }

  void measure(const std::string& name) {
    static const std::map<std::string, void (Shapes::*)()> shapes{
        {"wait_list", &Shapes::waitList},
        {"wait_for_events", &Shapes::waitForEvents},
        {"waiters_on_one_event", &Shapes::waitersOnOneEvent},
        {"waiting_threads", &Shapes::waitingThreads},
        {"user_events", &Shapes::userEvents},
        {"unordered_barriers", &Shapes::unorderedBarriers},
        {"unordered_markers", &Shapes::unorderedMarkers},
        {"unordered_chain", &Shapes::unorderedChain},
        {"waits_among_pending", &Shapes::waitsAmongPending},
        {"flushes", &Shapes::flushes},
        {"failing_chain", &Shapes::failingChain},
        {"callbacks_on_one_event", &Shapes::callbacksOnOneEvent},
        {"callback_chain", &Shapes::callbackChain},
        {"destructor_callbacks", &Shapes::destructorCallbacks},
        {"destructor_chain", &Shapes::destructorChain},
        {"queues", &Shapes::queues},
        {"busy_queues", &Shapes::busyQueues},
        {"maps", &Shapes::maps},
        {"sub_buffers", &Shapes::subBuffers},
        {"image_views", &Shapes::imageViews},
        {"svm_blocks", &Shapes::svmBlocks},
        {"usm_frees", &Shapes::usmFrees},
        {"usm_frees_of_shared_blocks", &Shapes::usmFreesOfSharedBlocks},
        {"usm_blocking_frees", &Shapes::usmBlockingFrees},
        {"kernels", &Shapes::kernels},
        {"sync_points", &Shapes::syncPoints},
        {"programs", &Shapes::programs}};
    if (!shapes.contains(name)) throw std::runtime_error("there is no shape " + name);
    std::clock_t start = std::clock();
    (this->*shapes.at(name))();
    double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    if (!calls_.try_wait() && download<int>(count_)[0] != size_) throw std::runtime_error("a wrong count");
    std::cout << seconds << ' ' << peakBytes() << ' '
              << std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd")) << '\n';
  }

private:
  void TestBody() override {}

  template <class Make>
  auto many(Make make) const {
    std::vector<decltype(make())> all(size_);
    std::ranges::generate(all, make);
    return all;
  }
  template <class Action>
  void repeat(Action action) const {
    for (int unit = 0; unit < size_; ++unit) action();
  }

  cl_event launch(cl_command_queue on, cl_event after = nullptr) const {
    const size_t one = 1;
    cl_event event = nullptr;
    check(clEnqueueNDRangeKernel(on, kernel_, 1, nullptr, &one, nullptr, after ? 1 : 0,
                                 after ? &after : nullptr, &event));
    return event;
  }
  static void wait(cl_event event) { check(clWaitForEvents(1, &event)); }
  void open() const { check(clSetUserEventStatus(gate_, CL_COMPLETE)); }
  void openAndFinish(cl_command_queue on) const {
    open();
    check(clFinish(on));
  }

  void waitList() {
    std::vector events = many([&] { return launch(queue, gate_); });
    if (size_ != 0) check(clEnqueueMarkerWithWaitList(queue, size_, events.data(), nullptr));
    openAndFinish(queue);
  }
  void waitForEvents() {
    std::vector events = many([&] { return launch(loose_, gate_); });
    std::ranges::reverse(events);
    open();
    if (size_ != 0) check(clWaitForEvents(size_, events.data()));
  }
  void waitersOnOneEvent() {
    repeat([&] { launch(loose_, gate_); });
    openAndFinish(loose_);
  }
  void waitingThreads() {
    std::vector threads = many([&] { return std::jthread(wait, launch(loose_, gate_)); });
    open();
  }
  void userEvents() {
    std::vector gates = many([&] { return create(clCreateUserEvent, context); });
    for (cl_event gate : gates) launch(loose_, gate);
    for (cl_event gate : gates) check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clFinish(loose_));
  }

  void launchesBetween(decltype(&clEnqueueMarkerWithWaitList) enqueueOrder) {
    repeat([&] {
      launch(loose_, gate_);
      check(enqueueOrder(loose_, 0, nullptr, nullptr));
    });
    openAndFinish(loose_);
  }
  void unorderedBarriers() { launchesBetween(clEnqueueBarrierWithWaitList); }
  void unorderedMarkers() { launchesBetween(clEnqueueMarkerWithWaitList); }
  cl_event chain() const {
    cl_event last = gate_;
    repeat([&] { last = launch(loose_, last); });
    return last;
  }
  void unorderedChain() {
    cl_event last = chain();
    open();
    wait(last);
  }
  void failingChain() {
    cl_event last = chain();
    check(clSetUserEventStatus(gate_, -1));
    if (statusOf(last) < 0) calls_.count_down(size_);
  }
  void waitsAmongPending() {
    cl_event gate = gate_;
    repeat([&] { check(clEnqueueMarkerWithWaitList(loose_, 1, &gate, nullptr)); });
    repeat([&] {
      Owned own = create(clCreateUserEvent, context);
      cl_event event = launch(loose_, own);
      check(clSetUserEventStatus(own, CL_COMPLETE));
      wait(event);
    });
    openAndFinish(loose_);
  }
  void flushes() {
    repeat([&] { launch(loose_, gate_); });
    open();
    repeat([&] { check(clFlush(loose_)); });
    check(clFinish(loose_));
  }

  static Shapes& self(void* shapes) { return *static_cast<Shapes*>(shapes); }

  void callbacksOnOneEvent() {
    auto call = [](cl_event, cl_int, void* shapes) { self(shapes).calls_.count_down(); };
    repeat([&] { check(clSetEventCallback(gate_, CL_COMPLETE, call, this)); });
    open();
    calls_.wait();
  }
  void continueLaunches() {
    if (calls_.try_wait()) return;
    auto call = [](cl_event finished, cl_int, void* shapes) {
      check(clReleaseEvent(finished));
      self(shapes).calls_.count_down();
      self(shapes).continueLaunches();
    };
    check(clSetEventCallback(launch(queue), CL_COMPLETE, call, this));
  }
  void callbackChain() {
    continueLaunches();
    calls_.wait();
  }
  Owned<cl_mem> makeBuffer(size_t bytes) const { return create(clCreateBuffer, context, 0, bytes, nullptr); }
  void destructorCallbacks() {
    Owned buffer = makeBuffer(1);
    auto call = [](cl_mem, void* shapes) { self(shapes).calls_.count_down(); };
    repeat([&] { check(clSetMemObjectDestructorCallback(buffer, call, this)); });
  }
  void continueReleases() {
    if (calls_.try_wait()) return;
    auto call = [](cl_mem, void* shapes) {
      self(shapes).calls_.count_down();
      self(shapes).continueReleases();
    };
    check(clSetMemObjectDestructorCallback(makeBuffer(1), call, this));
  }
  void destructorChain() {
    continueReleases();
    calls_.wait();
  }

  void queues() {
    for (Owned<cl_command_queue>& each : many([&] { return makeQueue(0); })) {
      check(clReleaseEvent(launch(each)));
      each.reset();
    }
  }
  void busyQueues() {
    std::vector all = many([&] { return makeQueue(0); });
    for (cl_command_queue each : all) launch(each, gate_);
    open();
    std::ranges::reverse(all);
    for (cl_command_queue each : all) check(clFinish(each));
  }

  void maps() {
    Owned buffer = makeBuffer(size_ + 1);
    size_t offset = 0;
    auto map = [&] {
      return clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, offset++, 1, 0, nullptr, nullptr,
                                nullptr);
    };
    for (void* address : many(map)) {
      check(clEnqueueUnmapMemObject(queue, buffer, address, 0, nullptr, nullptr));
      calls_.count_down();
    }
  }
  void subBuffers() {
    const cl_buffer_region region{0, sizeof(int)};
    for (cl_mem part :
         many([&] { return create(clCreateSubBuffer, count_, 0, CL_BUFFER_CREATE_TYPE_REGION, &region); })) {
      setArguments(kernel_, part);
      launch(queue);
    }
  }
  void imageViews() {
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE2D;
    description.image_width = description.image_height = 1;
    Owned image = create(clCreateImage, context, 0, &format, &description, nullptr);
    repeat([&] {
      description.mem_object = image;
      image = create(clCreateImage, context, 0, &format, &description, nullptr);
      calls_.count_down();
    });
  }

  void svmBlocks() {
    for (void* block : many([&] { return clSVMAlloc(context, 0, sizeof(int), 0); })) {
      if (block) calls_.count_down();
      clSVMFree(context, block);
    }
  }
  /// Blocks that lie between those of as many waiting fills.
  std::vector<void*> blocksAmongFills(bool areFilled) {
    auto allocate = WEFT_EXTENSION(clHostMemAllocINTEL);
    auto fill = WEFT_EXTENSION(clEnqueueMemsetINTEL);
    cl_event gate = gate_;
    return many([&] {
      void* filled = allocate(context, nullptr, 1, 0, nullptr);
      check(fill(loose_, filled, 0, 1, 1, &gate, nullptr));
      return areFilled ? filled : allocate(context, nullptr, 1, 0, nullptr);
    });
  }
  void freeAll(const std::vector<void*>& blocks, decltype(&clMemFreeINTEL) freeBlock) {
    for (void* block : blocks) {
      check(freeBlock(context, block));
      calls_.count_down();
    }
    openAndFinish(loose_);
  }
  void usmFrees() { freeAll(blocksAmongFills(true), WEFT_EXTENSION(clMemFreeINTEL)); }
  void usmBlockingFrees() { freeAll(blocksAmongFills(false), WEFT_EXTENSION(clMemBlockingFreeINTEL)); }
  void usmFreesOfSharedBlocks() {
    const cl_bool yes = CL_TRUE;
    check(clSetKernelExecInfo(kernel_, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, sizeof yes, &yes));
    chain();
    usmFrees();
  }

  void kernels() {
    auto* program = query<cl_program>(clGetKernelInfo, kernel_, CL_KERNEL_PROGRAM);
    for (cl_kernel kernel : many([&] { return create(clCreateKernel, program, "k"); })) {
      setArguments(kernel, count_);
      check(enqueue(kernel, {{1}}));
    }
  }
  void syncPoints() {
    Recording recording(platform, queue);
    repeat([&] { check(recording.launch(kernel_, 1)); });
    check(recording.finalise());
    wait(recording.replay());
  }
  void programs() {
    kept_ = many([&] { return makeKernel(counting); });
    for (cl_kernel kernel : kept_) {
      setArguments(kernel, count_);
      check(enqueue(kernel, {{1}}));
    }
  }

  int size_;
  std::latch calls_;
  Owned<cl_command_queue> loose_ = makeQueue(outOfOrder);
  Owned<cl_event> gate_ = create(clCreateUserEvent, context);
  Owned<cl_mem> count_ = upload(std::vector{0});
  Owned<cl_kernel> kernel_ = makeKernel(counting);
  std::vector<Owned<cl_kernel>> kept_;
};

} // namespace
} // namespace weft::test

int main(int count, char** arguments) try {
  if (count != 3) throw std::runtime_error("usage: runtime_shapes SHAPE SIZE");
  // Never destroyed: the last callback of a chain may still be returning.
  static auto* shapes = new weft::test::Shapes(std::stoi(arguments[2]));
  shapes->measure(arguments[1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
