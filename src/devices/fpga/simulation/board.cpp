#include "devices/fpga/simulation/board.h"

#include "abi/hardware.h"
#include "base/os/other_threads.h"
#include "base/os/process.h"
#include "base/os/threads.h"
#include "devices/fpga/scheduler.h"
#include "devices/fpga/statistics_file.h"
#include "runtime/objects/error.h"
#include "runtime/objects/queue.h"

namespace weft::fpga {
namespace {

using namespace abi::hardware;

/// A design in which nothing has moved for this many cycles has drained its pipelines.
constexpr uint64_t quietCycles = 4096;
/// A kernel's last packets are out of their streams' queues once nothing has moved for this long.
constexpr uint64_t streamCycles = 64;
constexpr uint64_t nap = 10'000'000;

/// Of all boards, since a host may wait for one before it launches what another lacks.
std::atomic<uint64_t> progress = 0;

} // namespace

Board::Board(image::Model model)
    : model_(std::move(model)), conditions_(Conditions::fromEnvironment()), chip_(model_, conditions_.seed),
      dram_(chip_, model_, conditions_, space_), control_(chip_, conditions_.seed), waits_(chip_, model_),
      reset_(chip_.pin("rst")), done_(chip_.pin("done")), moves_(chip_.pin("moves")),
      statisticsPath_(environmentVariable("WEFT_CHANNEL_STATS")), active_(model_.kernels.size()) {
  model_.library = std::string();
  for (const image::ModelStream& stream : model_.streams)
    streams_.emplace_back(chip_, stream, conditions_.seed ? conditions_.seed + streams_.size() : 0);
  reset();
}

void Board::start() {
  auto body = [](void* self) -> void* {
    std::unique_ptr<std::shared_ptr<Board>> board(static_cast<std::shared_ptr<Board>*>(self));
    (*board)->run();
    return nullptr;
  };
  auto self = std::make_unique<std::shared_ptr<Board>>(shared_from_this());
  if (!startDetached(schedulerThreadName, body, self.get()))
    throw Error(CL_OUT_OF_RESOURCES, "no thread could be started for the simulator");
  std::ignore = self.release();
}

void Board::stop() {
  isStopped_ = true;
  ++news_;
  futexWake(news_);
}

void Board::launch(BoardLaunch& launch) {
  std::lock_guard lock(mutex_);
  queued_.push_back(&launch);
  hasAdmissions_ = true;
  ++news_;
  futexWake(news_);
}

void Board::reset() {
  dram_.reset();
  control_.reset();
  reset_.set(true);
  for (int count = 0; count < 2; ++count) {
    chip_.settle();
    chip_.tick();
  }
  reset_.set(false);
}

void Board::cycle() {
  dram_.drive();
  control_.drive();
  for (FileStream& stream : streams_) stream.drive();
  chip_.settle();
  dram_.observe();
  control_.observe();
  for (FileStream& stream : streams_) stream.observe();
  waits_.observe();
  ++cycles_;
  if (moves_ || dram_.isBusy() || control_.isBusy()) lastMove_ = cycles_;
  chip_.tick();
}

void Board::run() {
  while (!isStopped_) {
    int32_t seen = news_;
    if (runSpan()) {
      ++progress;
      continue;
    }
    // The clock stands still, unless a kernel polls or a file may grow.
    bool awaitsInput = std::ranges::any_of(streams_, &FileStream::awaitsInput);
    bool polls = false;
    for (uint32_t kernel = 0; kernel < active_.size(); ++kernel)
      polls |= !launched_.empty() && !waits_.isBlocked(kernel) && waits_.polls(kernel);
    do {
      lookForDeadlock();
      flush();
      if (launched_.empty() && !awaitsInput)
        futexWait(news_, seen);
      else if (!polls)
        futexWaitFor(news_, seen, nap);
    } while (news_ == seen && !polls && !awaitsInput);
  }
  flush();
}

bool Board::runSpan() {
  uint64_t first = cycles_;
  waits_.mark();
  for (FileStream& stream : streams_) stream.refresh();
  while (cycles_ < first + quietCycles) {
    if (hasAdmissions_) admit();
    cycle();
    if (!dram_.fault.empty()) failAll(std::string(dram_.fault));
    for (BoardLaunch* launch : launched_)
      if (launch->isRunning && done_.bit(model_.kernels[launch->kernel].block / blockBytes - 1))
        collect(*launch);
    if (!finished_.empty() &&
        (streams_.empty() || cycles_ > lastMove_ + streamCycles || cycles_ == first + quietCycles))
      for (BoardLaunch* launch : std::exchange(finished_, {})) end(*launch, {}, false);
  }
  for (FileStream& stream : streams_)
    if (!stream.fault.empty()) failAll(std::exchange(stream.fault, {}));
  for (uint32_t kernel = 0; kernel < active_.size(); ++kernel)
    if ((active_[kernel] || (!model_.kernels[kernel].block && !launched_.empty())) &&
        !waits_.isBlocked(kernel) && !waits_.polls(kernel))
      return true;
  return lastMove_ > first || hasAdmissions_;
}

void Board::admit() {
  std::vector<BoardLaunch*> admitted;
  {
    std::lock_guard lock(mutex_);
    hasAdmissions_ = false;
    std::erase_if(queued_, [&](BoardLaunch* launch) {
      if (active_[launch->kernel]) return false;
      active_[launch->kernel] = admitted.emplace_back(launch);
      return true;
    });
  }
  for (BoardLaunch* launch : admitted) begin(*launch);
}

void Board::begin(BoardLaunch& launch) {
  const image::ModelKernel& kernel = model_.kernels[launch.kernel];
  launched_.push_back(&launch);
  launch.startTime = monotonicTime();
  // A profiled command's times must be known before it counts as running.
  if (!launch.event->isProfiled() && !launch.event->traced()) launch.event->markRunning();
  for (const ArgumentBlock::Use& use : launch.arguments.buffers()) {
    std::optional<uint64_t> address = space_.open(launch.kernel, *use.buffer);
    if (!address)
      return end(launch,
                 "the buffers of kernel '" + kernel.name + "' do not fit the design's 4 GiB of addresses",
                 true);
    std::memcpy(launch.arguments.data() + use.offset, &*address, sizeof *address);
  }
  abi::Launch sizes = launch.range.forKernels();
  control_.write(kernel.block + dimensionsRegister, launch.range.dimensions);
  for (auto [first, values] : {std::pair(offsetRegister, &launch.range.offset),
                               {globalSizeRegister, &launch.range.globalSize},
                               {localSizeRegister, &launch.range.localSize},
                               {groupCountRegister, &sizes.groupCount}})
    for (uint32_t dimension = 0; dimension < 3; ++dimension)
      control_.write(kernel.block + first + 4 * dimension, (*values)[dimension]);
  for (uint32_t offset = 0; offset < launch.argumentBytes; offset += 4) {
    uint32_t word = 0;
    std::memcpy(&word, launch.arguments.data() + offset, std::min<size_t>(4, launch.argumentBytes - offset));
    control_.write(kernel.block + argumentsRegister + offset, word);
  }
  launch.startsLeft = kernel.runsOneItem ? itemCount(launch.range.globalSize) : 1;
  trigger(launch);
}

void Board::trigger(BoardLaunch& launch) {
  uint32_t status = model_.kernels[launch.kernel].block + statusRegister;
  control_.write(status, startBit);
  control_.read(status, [&](uint32_t) { launch.isRunning = true; });
}

void Board::collect(BoardLaunch& launch) {
  uint32_t counter = model_.kernels[launch.kernel].block + cyclesRegister;
  launch.isRunning = false;
  control_.read(counter, [&](uint32_t low) { launch.cycles += low; });
  control_.read(counter + 4, [&](uint64_t high) {
    launch.cycles += high << 32;
    --launch.startsLeft ? trigger(launch) : finished_.push_back(&launch);
  });
}

void Board::end(BoardLaunch& launch, const std::string& failure, bool hasFailed) {
  space_.closeAll(launch.kernel);
  active_[launch.kernel] = nullptr;
  std::erase(launched_, &launch);
  hasAdmissions_ = true;
  flush();
  Event& event = *launch.event;
  event.setTimes(launch.startTime, launch.startTime + launch.cycles * 1000 / model_.megahertz);
  event.markRunning();
  if (!failure.empty()) event.context().announceError(failure);
  if (hasFailed) event.queue()->noteFault(CL_OUT_OF_RESOURCES);
  event.end(hasFailed ? CL_OUT_OF_RESOURCES : CL_COMPLETE);
}

/// Hardware has no other way to stop a kernel, so channels lose their contents.
void Board::failAll(const std::string& failure) {
  reset();
  for (BoardLaunch* launch : std::exchange(finished_, {})) end(*launch, {}, false);
  if (launched_.empty()) std::fputs(("weft: " + failure + '\n').c_str(), stderr);
  for (bool isFirst = true; !launched_.empty();)
    end(*launched_.front(), std::exchange(isFirst, false) ? failure : "", true);
  ++news_;
}

void Board::lookForDeadlock() {
  if (launched_.empty()) return;
  Stall stall{.isCertain = std::ranges::none_of(streams_, &FileStream::awaitsInput)};
  for (uint32_t kernel = 0; kernel < active_.size(); ++kernel) {
    if (waits_.isBlocked(kernel) || !waits_.polls(kernel)) continue;
    // There is no telling whether it counts its polls.
    stall.isCertain &= !active_[kernel];
    stall.hasCountingAutorun = true;
  }
  deadlocks_.waiters = Scheduler::instance().waiters();
  std::string text = deadlocks_.look(stall, progress);
  if (text.empty()) return;
  for (bool isAutorun : {false, true})
    for (uint32_t kernel = 0; kernel < active_.size(); ++kernel)
      if ((model_.kernels[kernel].block == 0) == isAutorun) text += waits_.describe(kernel);
  failAll(text);
}

void Board::flush() {
  for (FileStream& stream : streams_) stream.refresh();
  if (!statisticsPath_.empty() && std::exchange(flushedAt_, lastMove_) != lastMove_)
    writeStatistics(statisticsPath_, waits_.statistics(cycles_));
}

} // namespace weft::fpga
