#pragma once

#include "base/os/sync.h"
#include "host/code/runnable.h"
#include "host/tuning/pace.h"
#include "host/tuning/race.h"
#include "image/tuning.h"

#include <atomic>
#include <map>
#include <memory>

namespace weft::host {

/// One variant's way from the compiler to the launches. It stays where it is.
struct Contender {
  /// Until it is loaded.
  std::optional<image::NativeCode> built;
  /// A thread has taken it on to load it.
  bool isClaimed = false;
  std::shared_ptr<const Runnable> loaded;
};

/// The schedules that compete for one kind of launch of a kernel. This only decides; `Tuner` locks, builds
/// and loads.
class Contest {
public:
  using Choice = image::ScheduleChoice;

  explicit Contest(image::Search search) : search(std::move(search)) {}

  bool hasFixedFacts() const { return !search.tried.empty(); }
  bool isOver() const {
    return isRetired || (!search.awaitsGeneral && search.proposed.empty() && search.ordered.empty() &&
                         search.waiting.empty());
  }
  /// Whether the launches have taken long enough for the next order.
  bool deservesOrder(uint64_t nanoseconds, uint64_t buildNanoseconds, const image::TuningCode& general,
                     const Pace& pace) const;
  Choice takeOrder();
  /// `code` is empty if the build has failed.
  void receive(Choice choice, std::optional<image::NativeCode> code, bool races);
  /// Takes out a schedule whose code cannot be had. One that the cache has lost is proposed again.
  void withdraw(Choice choice, bool proposesAgain);
  /// The schedule whose code should be loaded next, which is now claimed.
  std::optional<Choice> claimNextLoad();

  /// `general` stands for the general code.
  const Runnable& leader(const Runnable& general) const;
  /// Null if no race can be run now.
  const Runnable* challenger(const Runnable& general) const;
  /// Ends the present race.
  void decide(Race::Side winner);

  image::Search search;
  std::map<Choice, Contender> contenders;
  Race race{monotonicTime()};
  /// The time of its launches in this process. The queue of builds reads it without the lock.
  std::atomic<uint64_t> spent = 0;
  /// No order is placed below this.
  uint64_t floor = 0;
  /// The most that a launch was expected to take in all.
  uint64_t promised = 0;
  /// The general code has this many lanes for each that the largest launch fills, so a variant saves more.
  uint64_t waste = 1;
  uint64_t launches = 0;
  uint64_t mostItems = 0;
  /// Some launch has been long enough to time.
  bool hasRaceableLaunch = false;
  bool hasTimedLaunch = false;
  /// Launches wait for the first variant.
  bool isAwaited = false;
  /// Another contest with fewer facts has taken its place.
  bool isRetired = false;

private:
  const Runnable* loaded(Choice choice) const;
  void proposeFrom(const image::KernelCode& code);
};

} // namespace weft::host
