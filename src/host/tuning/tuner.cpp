#include "host/tuning/tuner.h"

#include "base/cache/cache_folder.h"
#include "base/cache/sealed_files.h"
#include "base/cpu_features.h"
#include "base/os/fork_safe_mutex.h"
#include "base/os/process.h"
#include "host/code/native_code.h"
#include "host/tuning/build_queue.h"
#include "host/tuning/mode.h"
#include "image/build_id.h"
#include "image/native_target.h"
#include "image/serialise.h"
#include "image/variant_policy.h"
#include "runtime/objects/error.h"

namespace weft::host {
namespace {

/// A program that keeps changing its local size would otherwise keep a core compiling.
constexpr size_t mostContests = 12;
/// Of those, a later process inherits this many.
constexpr size_t mostRecalled = 6;
/// A build's time, until one has been measured.
constexpr uint64_t leastBuildNanoseconds = 15'000'000;
constexpr uint64_t buildNanosecondsPerInstruction = 40'000;
/// Launches that take longer than this are recorded, so that a later process knows what to expect.
constexpr uint64_t notedNanoseconds = image::hotMilliseconds * 1'000'000 / 4;
/// A later process orders more only if it runs for this many times the recorded time, and so at least twice
/// as long.
constexpr uint64_t growthToResume = 4;
/// Races are run on launches that are no more than this many times smaller than the largest.
constexpr uint64_t smallestRacedShare = 4;

bool races() { return tuningMode() == TuningMode::Race; }

} // namespace

std::string VariantSource::recordName(std::string_view subject) const {
  std::string_view program = std::string_view(*binary).substr(0, image::envelopeBytes);
  return hashOfParts({subject, program, kernel, target, hostFingerprint(), image::buildId()}).hex();
}

class Tuner::Order final : public BackgroundBuild {
public:
  Order(std::shared_ptr<Tuner> tuner, Contest& contest, Contest::Choice choice, uint64_t reserved)
      : BackgroundBuild(reserved), tuner_(std::move(tuner)), contest_(contest), choice_(choice) {}

  uint64_t priority() const override {
    return contest_.spent.load(std::memory_order_relaxed) / (choice_ == Contest::Choice() ? 1 : 2);
  }

  uint64_t run() override try {
    Lock lock(forkSafeMutex<Tuner>());
    if (contest_.isRetired) return 0;
    lock.unlock();
    uint64_t start = monotonicTime();
    std::optional<image::NativeCode> code = tuner_->obtain(contest_, choice_, Urgency::Background);
    uint64_t taken = monotonicTime() - start;
    lock.lock();
    // The process may be exiting. The record then still asks the next one for this order.
    bool isBuilt = code.has_value();
    if (isBuilt) tuner_->buildNanoseconds_ = std::max(taken, leastBuildNanoseconds);
    contest_.receive(choice_, std::move(code), races());
    if (isBuilt) tuner_->advance(contest_, lock, true);
    return taken;
  } catch (const std::bad_alloc&) {
    return reserved();
  }

private:
  std::shared_ptr<Tuner> tuner_;
  Contest& contest_;
  Contest::Choice choice_;
};

Tuner::Tuner(VariantSource source, const NativeLibrary& library, const LoadedKernel& general)
    : source_(std::move(source)), library_(library), general_(general.code),
      subject_((races() ? "races from " : "variants from ") + describe(general.variant)),
      buildNanoseconds_(leastBuildNanoseconds +
                        general.code.cpu.instructionCount * buildNanosecondsPerInstruction) {}

bool Tuner::recall() {
  std::optional<std::string> bytes = readSealed(cacheFolder(), source_.recordName(subject_));
  if (!bytes) return false;
  Lock lock(forkSafeMutex<Tuner>());
  std::vector<std::unique_ptr<Order>> resumed;
  for (image::Search& search : image::decodeSearches(*bytes)) {
    Contest& contest = contests_.emplace_back(std::move(search));
    image::Search& own = contest.search;
    contest.floor = growthToResume * own.nanoseconds;
    // A brief process may have ended before its first variant was built. That gets one more chance.
    bool resumes = own.tried.size() == 1 && !own.ordered.empty() && std::exchange(own.mayResume, false) &&
                   reserveBuildTime(buildNanoseconds_, own.nanoseconds, /*isFirstVariant=*/true);
    if (resumes)
      resumed.push_back(
          std::make_unique<Order>(shared_from_this(), contest, own.ordered.front(), buildNanoseconds_));
    else
      own.proposed.insert(own.proposed.begin(), own.ordered.begin(), own.ordered.end());
    own.ordered.resize(resumes);
    loadCode(contest, lock);
  }
  if (!resumed.empty()) save(lock);
  lock.unlock();
  for (std::unique_ptr<Order>& order : resumed) queueBuild(std::move(order));
  return true;
}

Contest* Tuner::open(const LaunchFacts& facts) {
  for (Contest& contest : contests_)
    if (!contest.isRetired && facts.areOfKind(contest.search.facts) &&
        (!contest.hasFixedFacts() || facts.satisfy(contest.search.facts))) {
      if (!contest.hasFixedFacts()) facts.weaken(contest.search.facts);
      return &contest;
    }
  if (contests_.size() == mostContests) return nullptr;
  image::Search search;
  search.facts = facts.all();
  auto isOfKind = [&](const Contest& other) {
    return !other.isRetired && facts.areOfKind(other.search.facts);
  };
  // A fact that has changed is dropped. From one process to another, it must have changed twice.
  bool hasChangedBefore = std::ranges::count_if(contests_, isOfKind) > 1;
  uint64_t inherited = 0;
  for (Contest& other : contests_) {
    if (!isOfKind(other) || (other.launches == 0 && !hasChangedBefore)) continue;
    search.facts = commonFacts(search.facts, other.search.facts);
    other.isRetired = !other.isOver() && other.launches == 1;
    if (other.isRetired) inherited += other.spent;
  }
  Contest& contest = contests_.emplace_back(std::move(search));
  contest.spent = inherited;
  return &contest;
}

Contest* Tuner::enter(const LaunchFacts& facts, uint64_t items, const LoadedKernel*& code) {
  Lock lock(forkSafeMutex<Tuner>());
  Contest* contest = open(facts);
  if (!contest) return nullptr;
  ++contest->launches;
  if (items > contest->mostItems) contest->waste = facts.lanesPerItem();
  contest->mostItems = std::max(contest->mostItems, items);
  if (!contest->isOver()) return contest;
  loadCode(*contest, lock);
  code = &contest->leader(*code);
  return nullptr;
}

Tuner::Field Tuner::fieldOf(Contest& contest, const LoadedKernel& general, uint64_t items) {
  Lock lock(forkSafeMutex<Tuner>());
  loadCode(contest, lock);
  contest.hasRaceableLaunch = true;
  bool isTypical = items >= contest.mostItems / smallestRacedShare;
  return {&contest.leader(general), isTypical ? contest.challenger(general) : nullptr, isTypical};
}

const LoadedKernel& Tuner::nextCode(Contest& contest, const LoadedKernel& general, uint32_t thread,
                                    const Lap& last,
                                    const std::function<bool(const LoadedKernel&)>& suitsBoxes) {
  Lock lock(forkSafeMutex<Tuner>());
  auto rival = [&]() -> const LoadedKernel* {
    const LoadedKernel* code = contest.challenger(general);
    return code && suitsBoxes(*code) && suitsBoxes(contest.leader(general)) ? code : nullptr;
  };
  if (last.code) {
    contest.spent += last.nanoseconds;
    contest.promised = std::max(contest.promised, contest.spent + last.restNanoseconds);
    std::optional<Race::Side> winner;
    if (const LoadedKernel* challenger = rival();
        challenger && (last.code == challenger || last.code == &contest.leader(general))) {
      contest.race.add(thread, last.code == challenger ? Race::Side::Challenger : Race::Side::Leader,
                       last.nanoseconds, last.items);
      winner = contest.race.winner();
    }
    if (winner) contest.decide(*winner);
    advance(contest, lock, winner.has_value());
    if (last.mayLoad) loadCode(contest, lock);
  }
  const LoadedKernel* challenger = rival();
  return challenger && contest.race.next(thread) == Race::Side::Challenger ? *challenger
                                                                           : contest.leader(general);
}

const LoadedKernel& Tuner::review(Contest& contest, const LoadedKernel& general, uint64_t nanoseconds) {
  addTime(contest, nanoseconds);
  Lock lock(forkSafeMutex<Tuner>());
  loadCode(contest, lock);
  return contest.leader(general);
}

void Tuner::addTime(Contest& contest, uint64_t nanoseconds) try {
  Lock lock(forkSafeMutex<Tuner>());
  contest.spent += nanoseconds;
  advance(contest, lock);
} catch (const std::bad_alloc&) {
  // The next launch tries again.
  return;
}

void Tuner::advance(Contest& contest, Lock& lock, bool hasChanged) {
  uint64_t nanoseconds = std::max(contest.spent.load(), contest.promised);
  std::vector<std::unique_ptr<Order>> orders;
  while (contest.deservesOrder(nanoseconds, buildNanoseconds_, general_.cpu) &&
         reserveBuildTime(buildNanoseconds_, nanoseconds, contest.search.tried.empty())) {
    orders.push_back(
        std::make_unique<Order>(shared_from_this(), contest, contest.takeOrder(), buildNanoseconds_));
    contest.search.mayResume = contest.floor == 0 && isEarly();
  }
  bool hasDoubled = nanoseconds >= std::max(2 * contest.search.nanoseconds, notedNanoseconds) &&
                    !contest.search.proposed.empty();
  if (!hasChanged && !hasDoubled && orders.empty()) return;
  contest.search.nanoseconds = std::max(contest.search.nanoseconds, nanoseconds);
  save(lock);
  lock.unlock();
  for (std::unique_ptr<Order>& order : orders) queueBuild(std::move(order));
  lock.lock();
}

void Tuner::save(Lock& lock) {
  // A thread that finds another at work leaves it to that one, so an older record never replaces a newer.
  hasNews_ = true;
  if (std::exchange(savingIn_, processId()) == processId()) return;
  while (std::exchange(hasNews_, false)) {
    std::vector<image::Search> searches;
    for (bool isUsed : {true, false})
      for (const Contest& contest : contests_)
        if (!contest.isRetired && (contest.launches != 0) == isUsed && searches.size() < mostRecalled)
          searches.push_back(contest.search);
    lock.unlock();
    writeSealed(cacheFolder(), source_.recordName(subject_), encode(searches));
    lock.lock();
  }
  savingIn_ = 0;
}

std::optional<image::NativeCode> Tuner::obtain(const Contest& contest, Contest::Choice choice,
                                               Urgency urgency) const try {
  CodeWanted wanted{contest.search.facts, source_.kernel, source_.target};
  wanted.variant.schedule = choice;
  Specialised built = specialise(*source_.binary, wanted, urgency);
  const image::NativeCode* code = findCode(built.image, wanted, image::runsOnHost);
  return code ? std::optional(*code) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

void Tuner::loadCode(Contest& contest, Lock& lock) {
  while (std::optional<Contest::Choice> choice = contest.claimNextLoad()) {
    std::optional<image::NativeCode> code = std::exchange(contest.contenders[*choice].built, std::nullopt);
    lock.unlock();
    if (!code) code = obtain(contest, *choice, Urgency::OnlyIfCached);
    std::optional<LoadedVariant> loaded;
    try {
      if (code) loaded.emplace(*code, library_, source_.kernel);
    } catch (const Error&) {
      loaded.reset();
    }
    lock.lock();
    // The application has been told these of the general code.
    if (loaded && loaded->kernel.code.localBytes == general_.localBytes &&
        loaded->kernel.code.subGroupSize == general_.subGroupSize)
      contest.contenders[*choice].loaded = std::move(loaded);
    else
      contest.withdraw(*choice, !code);
  }
}

} // namespace weft::host
