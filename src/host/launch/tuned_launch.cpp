#include "host/launch/tuned_launch.h"

#include "host/launch/partition.h"
#include "host/launch/thread_state.h"
#include "host/pool/thread_pool.h"
#include "host/pool/work_ranges.h"
#include "host/tuning/build_budget.h"
#include "runtime/objects/argument_block.h"
#include "runtime/objects/event.h"
#include "runtime/objects/recycled.h"
#include "runtime/trace/trace.h"

namespace weft::host {
namespace {

/// New code is worth loading within a launch that still has this long to run.
constexpr uint64_t longNanoseconds = 2'000'000;
/// A box that is timed should last this long, and a launch on one thread gets up to this many.
constexpr uint64_t timedBoxNanoseconds = 20'000;
constexpr uint64_t mostBoxesOfOneThread = 64;
/// With fewer boxes for each thread, a race needs several launches, and so starts only once there have been
/// some.
constexpr uint64_t boxesToRace = 4;
/// All threads share the tuner's lock, so unless the launch began with a race, boxes make laps of this
/// length.
constexpr uint64_t lapNanoseconds = 100'000;

class TunedLaunch final : public Task, public Recycled<TunedLaunch> {
public:
  TunedLaunch(Counted& owner, const Selection& selection, KernelProbe* probe, CostEstimate& cost,
              const Kernel& kernel, const NdRange& range, uint32_t threads)
      : owner_(&owner), general_(*selection.code), tuner_(*selection.tuner), contest_(*selection.contest),
        cost_(cost), range_(range), launch_(range.forKernels()), items_(itemCount(range.globalSize)),
        threads_(threads), arguments_(kernel, general_.code.localBytes), probed_(probe) {}

private:
  const LoadedKernel& leader() const { return asLoaded(*field_.leader); }

  void describe(trace::Label& label) const override {
    const Runnable& leader = *tuner_.fieldOf(contest_, general_, items_).leader;
    trace::describeLaunch(label, leader.code.name, range_, leader.variant);
    label.add("vector_width", leader.code.vectorWidth);
  }

  void account(profile::Entry& entry) const override {
    probed_.account(entry, leader(), launch_, arguments_, threads_, busyNanoseconds_);
  }

  void plan() override {
    field_ = tuner_.fieldOf(contest_, general_, items_);
    uint64_t expected = expected_ = cost_.nanosecondsFor(items_);
    isTimedByBox_ = field_.challenger || expected == 0 || expected >= longNanoseconds;
    uint64_t wanted = wantedBoxes(expected, threads_);
    if (isTimedByBox_ && expected != 0)
      wanted = std::min(wanted, roundUp(divideUp(expected, timedBoxNanoseconds), threads_));
    if (isTimedByBox_ && threads_ == 1)
      wanted = expected == 0 ? mostBoxesOfOneThread
                             : std::min(divideUp(expected, timedBoxNanoseconds), mostBoxesOfOneThread);
    partition_.emplace(range_.globalSize, range_.localSize, field_.leader->code, wanted, threads_,
                       field_.challenger ? &field_.challenger->code : nullptr);
    mayRace_ = field_.isTypical && (expected != 0 || partition_->size() >= boxesToRace * threads_);
    boxes_.emplace(partition_->size(), isSmall(expected) ? 1 : threads_);
    setShape(partition_->size(), isSmall(expected));
  }

  void work(uint32_t thread) override {
    const void* frame = __builtin_frame_address(0);
    KernelMemory memory = claimKernelMemory(leader(), arguments_.localBytes(), frame);
    if (!memory.localMemory) return;
    DefaultFloatMode mode;
    ProbedLaunch::Shift shift(probed_, shareOfThread(expected_, threads_));
    uint64_t start = shift.now();
    uint64_t busy = 0;
    if (isTimedByBox_) {
      busy = workBoxByBox(thread, frame, shift);
    } else {
      boxes_->drain(thread, [&](uint64_t index) {
        shift.run(leader(), arguments_.data(), launch_, partition_->box(index), memory);
      });
      busy = shift.now() - start;
    }
    busyNanoseconds_.fetch_add(busy + 1, std::memory_order_relaxed);
  }

  /// Returns the time in the kernel.
  uint64_t workBoxByBox(uint32_t thread, const void* frame, ProbedLaunch::Shift& shift) {
    uint64_t busy = 0;
    uint64_t boxesRun = 0;
    uint64_t boxesTold = 0;
    Tuner::Lap lap{field_.challenger ? nullptr : field_.leader};
    boxes_->drain(thread, [&](uint64_t index) {
      const Runnable*& code = lap.code;
      if (!code) code = consult(thread, {});
      KernelMemory memory = claimKernelMemory(asLoaded(*code), arguments_.localBytes(), frame);
      if (!memory.localMemory) {
        code = field_.leader;
        memory = claimKernelMemory(leader(), arguments_.localBytes(), frame);
      }
      if (!memory.localMemory) {
        hasLostBox_ = true;
        return;
      }
      abi::GroupRange box = partition_->box(index);
      uint64_t start = shift.now();
      shift.run(asLoaded(*code), arguments_.data(), launch_, box, memory);
      uint64_t taken = shift.now() - start;
      lap.items += itemsIn(box);
      lap.nanoseconds += taken;
      busy += taken;
      ++boxesRun;
      if (!field_.challenger && lap.nanoseconds < lapNanoseconds) return;
      uint64_t left = partition_->size() - (boxesDone_ += boxesRun - std::exchange(boxesTold, boxesRun));
      // The first box also pays for page faults, so it predicts nothing unless it is long.
      if (boxesRun > 1 || busy >= longNanoseconds)
        lap.restNanoseconds = std::min(taken, busy / boxesRun) * left;
      lap.mayLoad = lap.restNanoseconds >= longNanoseconds;
      lap = {consult(thread, lap)};
    });
    untoldNanoseconds_.fetch_add(lap.nanoseconds, std::memory_order_relaxed);
    return busy;
  }

  const Runnable* consult(uint32_t thread, const Tuner::Lap& lap) try {
    return &tuner_.nextCode(contest_, general_, thread, lap, [this](const Runnable& code) {
      return mayRace_ &&
             (&code == field_.leader || &code == field_.challenger || partition_->suits(code.code));
    });
  } catch (const std::bad_alloc&) {
    return field_.leader;
  }

  cl_int conclude() override {
    if (busyNanoseconds_ == 0 || hasLostBox_) return reportShortage(event());
    cost_.record(items_, busyNanoseconds_);
    cpuBudget.earn(busyNanoseconds_);
    if (uint64_t untold = isTimedByBox_ ? untoldNanoseconds_ : busyNanoseconds_)
      tuner_.addTime(contest_, untold);
    return CL_COMPLETE;
  }

  Ref<Counted> owner_;
  const LoadedKernel& general_;
  Tuner& tuner_;
  Contest& contest_;
  CostEstimate& cost_;
  NdRange range_;
  abi::Launch launch_;
  uint64_t items_;
  uint32_t threads_;
  ArgumentBlock arguments_;
  ProbedLaunch probed_;
  uint64_t expected_ = 0;
  Tuner::Field field_;
  bool isTimedByBox_ = false;
  bool mayRace_ = false;
  std::optional<Partition> partition_;
  std::optional<WorkRanges> boxes_;
  std::atomic<bool> hasLostBox_ = false;
  std::atomic<uint64_t> boxesDone_ = 0;
  std::atomic<uint64_t> busyNanoseconds_ = 0;
  /// Of the laps that were not finished.
  std::atomic<uint64_t> untoldNanoseconds_ = 0;
};

} // namespace

std::unique_ptr<Job> makeTunedLaunch(Counted& owner, const Selection& selection, KernelProbe* probe,
                                     CostEstimate& cost, const Kernel& kernel, const NdRange& range,
                                     uint32_t threads) {
  return std::make_unique<TunedLaunch>(owner, selection, probe, cost, kernel, range, threads);
}

} // namespace weft::host
