#pragma once

#include "host/tuning/contest.h"
#include "host/tuning/launch_facts.h"
#include "runtime/build/specialise.h"

#include <functional>
#include <list>
#include <mutex>

namespace weft::host {

/// What is needed to build variants of a kernel. It holds all of it, so that the program may go during a
/// build.
struct VariantSource {
  std::shared_ptr<const std::string> binary;
  std::string kernel;
  /// That of the general code: other instructions, such as fused multiply-adds, would give other results.
  std::string target;

  /// The cache's name for what is known of this kernel on some subject.
  std::string recordName(std::string_view subject) const;
};

/// What tuning needs of a kind of device.
struct TuningTarget {
  const Pace& pace;
  CodeRank rank;
  /// Loads the kernel from a variant's code, or throws an `Error`. Unless the device `loadsSlowly`, this is
  /// only called for a launch.
  std::function<std::shared_ptr<const Runnable>(const image::NativeCode&)> load;
};

/// Finds the fastest code of one kernel for the launches that it really gets: orders variants on their facts,
/// races schedules against each other, and keeps the outcome in the cache. Nothing waits for it.
class Tuner : public std::enable_shared_from_this<Tuner> {
public:
  /// Who runs in a contest at some moment. Only a race has a challenger.
  struct Field {
    const Runnable* leader = nullptr;
    const Runnable* challenger = nullptr;
    /// The launch is large enough to stand for the others in a race.
    bool isTypical = false;
  };

  /// A box that a thread has run, or several with the same code.
  struct Lap {
    const Runnable* code = nullptr;
    uint64_t nanoseconds = 0;
    uint64_t items = 0;
    /// What the rest of the launch is expected to take.
    uint64_t restNanoseconds = 0;
    /// That is long enough to load new code for.
    bool mayLoad = false;
  };

  Tuner(VariantSource source, TuningTarget target, const Runnable& general);

  /// Takes up what an earlier process has found, and loads the winners. Returns whether there was anything.
  bool recall();

  /// The contest that a launch belongs to; null if there is no room for another, or if it is over. `code` is
  /// the best that the launch has without this, and becomes the leader.
  Contest* enter(const LaunchFacts& facts, uint64_t items, const Runnable*& code);

  /// For a launch that is about to start, where `general` is the code that was given to `enter`.
  Field fieldOf(Contest& contest, const Runnable& general, uint64_t items);

  /// Takes in a thread's last lap, if it has run one, and returns the code for its next. The thread takes
  /// part in a race only if `suitsBoxes` accepts both codes.
  const Runnable& nextCode(Contest& contest, const Runnable& general, uint32_t thread, const Lap& last,
                           const std::function<bool(const Runnable&)>& suitsBoxes);

  /// For launches that are too brief to race, and took `nanoseconds` together. Returns the leader.
  const Runnable& review(Contest& contest, const Runnable& general, uint64_t nanoseconds);

  /// For a whole launch that is in no race. A kernel that is launched too seldom for races still loses a
  /// variant that takes clearly longer over its first launch than the general code did in an earlier process.
  void compareFirstLaunch(Contest& contest, const Runnable& general, const Lap& launch);

  /// For time that was in no lap.
  void addTime(Contest& contest, uint64_t nanoseconds);

private:
  class Order;
  using Lock = std::unique_lock<Mutex>;

  Contest* open(const LaunchFacts& facts);
  /// Each of these lets go of the lock meanwhile.
  void advance(Contest& contest, Lock& lock, bool hasChanged = false);
  void loadCode(Contest& contest, Lock& lock);
  /// Returns the time that it took.
  uint64_t build(Contest& contest, Contest::Choice choice, Urgency urgency, Lock& lock);
  void save(Lock& lock);

  std::optional<image::NativeCode> obtain(const Contest& contest, Contest::Choice choice,
                                          Urgency urgency) const;
  /// Null unless the code can take the place of the general code.
  std::shared_ptr<const Runnable> load(const image::NativeCode& code) const;
  bool reserveBuild(uint64_t kernelNanoseconds, bool isFirstVariant) const;

  VariantSource source_;
  TuningTarget target_;
  image::KernelCode general_;
  std::string subject_;
  uint64_t buildNanoseconds_;
  /// Oldest first. None is removed, as launches point to them.
  std::list<Contest> contests_;
  bool hasNews_ = false;
  /// The process in which a thread is writing the record, which after a fork is not this one.
  int savingIn_ = 0;
};

} // namespace weft::host
