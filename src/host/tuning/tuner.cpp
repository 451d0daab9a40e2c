#include "host/tuning/tuner.h"

#include "base/cache/cache_folder.h"
#include "base/cache/sealed_files.h"
#include "base/cpu_features.h"
#include "base/os/fork_safe_mutex.h"
#include "base/os/process.h"
#include "host/tuning/build_queue.h"
#include "host/tuning/mode.h"
#include "image/build_id.h"
#include "image/serialise.h"
#include "runtime/objects/error.h"

namespace weft::host {
namespace {

/// A program that keeps changing its local size would otherwise keep a core compiling.
constexpr size_t mostContests = 12;
/// Of those, a later process inherits this many.
constexpr size_t mostRecalled = 6;
/// Launches are recorded once they have taken this part of the time that makes them hot, so that a later
/// process knows what to expect.
constexpr uint64_t notedShare = 4;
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
      : tuner_(std::move(tuner)), contest_(contest), choice_(choice), reserved_(reserved) {}

  uint64_t priority() const override {
    return contest_.spent.load(std::memory_order_relaxed) / (choice_ == Contest::Choice() ? 1 : 2);
  }

  void run() override try {
    Lock lock(forkSafeMutex<Tuner>());
    uint64_t taken = contest_.isRetired ? 0 : tuner_->build(contest_, choice_, Urgency::Background, lock);
    tuner_->target_.pace.budget.settle(reserved_, taken);
  } catch (const std::bad_alloc&) {
    return;
  }

private:
  std::shared_ptr<Tuner> tuner_;
  Contest& contest_;
  Contest::Choice choice_;
  uint64_t reserved_;
};

Tuner::Tuner(VariantSource source, TuningTarget target, const Runnable& general)
    : source_(std::move(source)), target_(std::move(target)), general_(general.code),
      subject_((races() ? "races from " : "variants from ") + describe(general.variant)),
      buildNanoseconds_(target_.pace.leastBuildNanoseconds +
                        general.code.tuning.instructionCount * target_.pace.buildNanosecondsPerInstruction) {}

uint64_t Tuner::build(Contest& contest, Contest::Choice choice, Urgency urgency, Lock& lock) {
  lock.unlock();
  uint64_t start = monotonicTime();
  std::optional<image::NativeCode> code = obtain(contest, choice, urgency);
  std::shared_ptr<const Runnable> loaded;
  if (code && target_.pace.loadsSlowly) loaded = load(*code);
  if (target_.pace.loadsSlowly && !loaded) code.reset();
  uint64_t taken = monotonicTime() - start;
  lock.lock();
  // The process may be exiting. The record then still asks the next one for this order.
  bool isBuilt = code.has_value();
  if (isBuilt) buildNanoseconds_ = std::max(taken, target_.pace.leastBuildNanoseconds);
  contest.receive(choice, std::move(code), races());
  if (loaded && !std::exchange(contest.contenders[choice].isClaimed, true))
    contest.contenders[choice] = {.built = {}, .isClaimed = true, .loaded = std::move(loaded)};
  contest.isAwaited = false;
  if (isBuilt) advance(contest, lock, true);
  return taken;
}

/// The first variants of kernels that have run for a while gain far more often than other schedules.
bool Tuner::reserveBuild(uint64_t kernelNanoseconds, bool isFirstVariant) const {
  double builds = static_cast<double>(kernelNanoseconds) / static_cast<double>(buildNanoseconds_);
  return target_.pace.budget.reserve(buildNanoseconds_,
                                     isFirstVariant && builds >= target_.pace.timePerSureVariant);
}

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
                   reserveBuild(own.nanoseconds, /*isFirstVariant=*/true);
    contest.isAwaited = resumes && buildNanoseconds_ <= target_.pace.awaitedNanoseconds;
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

Contest* Tuner::enter(const LaunchFacts& facts, uint64_t items, const Runnable*& code) {
  Lock lock(forkSafeMutex<Tuner>());
  Contest* contest = open(facts);
  if (!contest) return nullptr;
  ++contest->launches;
  if (contest->isAwaited) build(*contest, contest->search.tried.front(), Urgency::Awaited, lock);
  if (items > contest->mostItems) contest->waste = facts.lanesPerItem();
  contest->mostItems = std::max(contest->mostItems, items);
  if (!contest->isOver()) return contest;
  loadCode(*contest, lock);
  code = &contest->leader(*code);
  return nullptr;
}

Tuner::Field Tuner::fieldOf(Contest& contest, const Runnable& general, uint64_t items) {
  Lock lock(forkSafeMutex<Tuner>());
  loadCode(contest, lock);
  contest.hasRaceableLaunch = true;
  bool isTypical = items >= contest.mostItems / smallestRacedShare;
  return {&contest.leader(general), isTypical ? contest.challenger(general) : nullptr, isTypical};
}

const Runnable& Tuner::nextCode(Contest& contest, const Runnable& general, uint32_t thread, const Lap& last,
                                const std::function<bool(const Runnable&)>& suitsBoxes) {
  Lock lock(forkSafeMutex<Tuner>());
  auto rival = [&]() -> const Runnable* {
    const Runnable* code = contest.challenger(general);
    return code && suitsBoxes(*code) && suitsBoxes(contest.leader(general)) ? code : nullptr;
  };
  if (last.code) {
    contest.spent += last.nanoseconds;
    contest.promised = std::max(contest.promised, contest.spent + last.restNanoseconds);
    std::optional<Race::Side> winner;
    if (const Runnable* challenger = rival();
        challenger && (last.code == challenger || last.code == &contest.leader(general))) {
      contest.race.add(thread, last.code == challenger ? Race::Side::Challenger : Race::Side::Leader,
                       last.nanoseconds, last.items);
      winner = contest.race.winner();
    }
    if (winner) contest.decide(*winner);
    advance(contest, lock, winner.has_value());
    if (last.mayLoad) loadCode(contest, lock);
  }
  const Runnable* challenger = rival();
  return challenger && contest.race.next(thread) == Race::Side::Challenger ? *challenger
                                                                           : contest.leader(general);
}

const Runnable& Tuner::review(Contest& contest, const Runnable& general, uint64_t nanoseconds) {
  addTime(contest, nanoseconds);
  Lock lock(forkSafeMutex<Tuner>());
  loadCode(contest, lock);
  return contest.leader(general);
}

void Tuner::compareFirstLaunch(Contest& contest, const Runnable& general, const Lap& launch) {
  constexpr uint64_t noiseNanoseconds = 5'000;
  Lock lock(forkSafeMutex<Tuner>());
  image::Search& search = contest.search;
  if (std::exchange(contest.hasTimedLaunch, true)) return;
  if (launch.code == &general) {
    search.firstItems = launch.items;
    search.firstNanoseconds = launch.nanoseconds;
  } else if (search.awaitsGeneral && launch.items == search.firstItems &&
             launch.nanoseconds > search.firstNanoseconds + search.firstNanoseconds / 10 + noiseNanoseconds) {
    contest.decide(Race::Side::Challenger);
    advance(contest, lock, true);
  }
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
  while (contest.deservesOrder(nanoseconds, buildNanoseconds_, general_.tuning, target_.pace) &&
         reserveBuild(nanoseconds, contest.search.tried.empty())) {
    orders.push_back(
        std::make_unique<Order>(shared_from_this(), contest, contest.takeOrder(), buildNanoseconds_));
    contest.search.mayResume = contest.floor == 0 && target_.pace.budget.isEarly();
  }
  bool hasDoubled =
      nanoseconds >= std::max(2 * contest.search.nanoseconds, target_.pace.hotNanoseconds / notedShare) &&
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
  const image::NativeCode* code = findCode(built.image, wanted, target_.rank);
  return code ? std::optional(*code) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

std::shared_ptr<const Runnable> Tuner::load(const image::NativeCode& code) const try {
  std::shared_ptr<const Runnable> loaded = target_.load(code);
  // The application has been told these of the general code.
  bool fits =
      loaded->code.localBytes == general_.localBytes && loaded->code.subGroupSize == general_.subGroupSize;
  return fits ? loaded : nullptr;
} catch (const Error&) {
  return nullptr;
}

void Tuner::loadCode(Contest& contest, Lock& lock) {
  while (std::optional<Contest::Choice> choice = contest.claimNextLoad()) {
    std::optional<image::NativeCode> code = std::exchange(contest.contenders[*choice].built, std::nullopt);
    lock.unlock();
    if (!code) code = obtain(contest, *choice, Urgency::OnlyIfCached);
    std::shared_ptr<const Runnable> loaded = code ? load(*code) : nullptr;
    lock.lock();
    if (loaded)
      contest.contenders[*choice].loaded = std::move(loaded);
    else
      contest.withdraw(*choice, !code);
  }
}

} // namespace weft::host
