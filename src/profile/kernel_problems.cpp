#include "profile/problems.h"

#include "profile/wording.h"

#include <llvm/Support/Regex.h>

#include <cmath>

using namespace llvm;

namespace weft::profile {
namespace {

using compiler::AccessReport;
using compiler::Cause;
using image::Counter;

/// A cause must have this share of its kernel's time. One that only says where the time went needs more.
constexpr double leastShare = 0.05;
constexpr double leastPlainShare = 0.3;
/// So near to a limit of the machine, that limit is the cause.
constexpr double shareAtLimit = 0.6;
/// A guess that fails more often than this makes its access a gather in all but name.
constexpr double leastFailures = 0.1;

constexpr StringRef mathsFunction = "maths function";

/// One cause, which may show on many lines.
struct Suspect {
  Problem worst;
  double seconds = 0;
  std::set<Place> lines;
};

bool isIndexCause(Cause cause) {
  return is_contained({Cause::LoadedIndex, Cause::DivergentIndex, Cause::NonLinearIndex}, cause);
}

std::string nameOf(const AccessReport& access) {
  return access.kind + (access.buffer.empty() ? "" : " '" + access.buffer + "'");
}

class Detective {
public:
  Detective(const Kernel& kernel, const compiler::KernelReport& report, const Examination& found)
      : kernel(kernel), report(report), found(found), total(kernel.launches.seconds()) {
    for (const auto& [place, line] : kernel.lines) unexplained[place] = line.seconds;
  }

  /// The causes that are told most exactly come first, and each takes its time from those after it.
  std::vector<Problem> run() {
    blameDenormals();
    blameAtomics();
    blameGuesses();
    blameAccesses();
    blameColumns();
    blameOperations();
    blameIdleLanes();
    blameMaths();
    blameSpills();
    blameScalarCode();
    blameMemory();
    return conclude();
  }

private:
  void blame(const Place& place, double seconds, StringRef cause, StringRef remedy, const Twine& text) {
    if (seconds <= 0) return;
    Suspect& suspect = suspects[{cause.str(), remedy.str()}];
    suspect.seconds += seconds;
    suspect.lines.insert(lineOf(place));
    if (seconds > suspect.worst.seconds)
      suspect.worst = {cause.str(), seconds, text.str(), remedy.str(), &kernel, lineOf(place)};
  }
  void blame(const Place& place, double seconds, Cause cause, const Twine& text) {
    blame(place, seconds, compiler::nameOf(cause), remedyFor(cause), text);
  }

  /// Takes up to `seconds` of what is left of a line's time.
  double take(const Place& place, double seconds = HUGE_VAL) {
    double& left = unexplained[lineOf(place)];
    seconds = std::min(seconds, left);
    left -= seconds;
    return seconds;
  }

  std::map<Place, double> timeOf(function_ref<bool(const Instruction&)> test) const {
    std::map<Place, double> seconds;
    for (const Instruction& instruction : found.instructions)
      if (instruction.share != 0 && test(instruction))
        seconds[instruction.place] += instruction.share * total;
    return seconds;
  }

  void blameDenormals() {
    for (const auto& [place, line] : kernel.lines)
      blame(place, take(place, line.denormalSeconds), "denormals",
            "Scale the data, or set values to zero once they are too small to matter. If none below 1e-38 "
            "does, build with -cl-denorms-are-zero.",
            percent(line.denormals.value_or(0)) +
                " of the vectors meet a denormal number, which this CPU is slow with");
  }

  void blameAtomics() {
    for (const auto& [place, seconds] : timeOf(std::mem_fn(&Instruction::isAtomic)))
      blame(place, take(place, seconds), Cause::Atomic, "each update locks its cache line");
  }

  void blameGuesses() {
    std::map<Place, std::pair<double, double>> guesses;
    for (const Count& count : found.tally.counts) {
      if (count.kind != Counter::Kind::Guess) continue;
      guesses[count.place].first += count.hits;
      guesses[count.place].second += count.runs;
    }
    for (const auto& [place, counts] : guesses) {
      auto [failures, runs] = counts;
      auto access = found.accessSeconds.find(place);
      if (failures <= leastFailures * runs || access == found.accessSeconds.end()) continue;
      blame(place, take(place, access->second), "failed guess",
            "Make the runs of neighbouring addresses longer than a vector: give a divisor, a mask or a bound "
            "in the index a larger value, or give each run to one work-item.",
            "the access is consecutive only if a test at run time holds, which failed in " +
                percent(failures / runs) + " of the vectors");
      explainedAccesses.insert(place);
    }
  }

  /// Scalar code does not care where the next work-item's data lie, if its own loop finds them in order.
  bool isAtFault(const AccessReport& access) const {
    bool isAboutNeighbours =
        isIndexCause(access.cause) ||
        is_contained({Cause::Stride, Cause::UnknownStride, Cause::FarApart}, access.cause);
    return access.cause != Cause::None && (report.regions[access.region].maskedWidth != 0 ||
                                           !isAboutNeighbours || access.walk == AccessReport::Walk::Unknown);
  }

  /// Gathers from one buffer are one problem, however each comes by its index.
  Cause causeFor(const AccessReport& access) const {
    if (access.pattern != "gather" || access.buffer.empty() || !isIndexCause(access.cause))
      return access.cause;
    return find_if(report.accesses,
                   [&](const AccessReport& other) {
                     return other.buffer == access.buffer && isIndexCause(other.cause);
                   })
        ->cause;
  }

  void blameColumns() {
    std::map<Place, const AccessReport*> walks;
    double all = 0;
    for (const AccessReport& access : report.accesses)
      if (access.walk == AccessReport::Walk::Column && !explainedAccesses.contains(access.place) &&
          walks.emplace(access.place, &access).second)
        all += found.accessSeconds.at(access.place);
    if (all < leastPlainShare * total || isAtLimit()) return;
    for (const auto& [place, access] : walks)
      blame(place, take(place, found.accessSeconds.at(place)), "walk down columns",
            "Lay the data out, or order the loops, so that one iteration after another stays in the same "
            "cache lines. "
            "If rows are a power of two long, pad them.",
            nameOf(*access) + ": each iteration of the loop meets a new cache line");
  }

  void blameAccesses() {
    for (const AccessReport& access : report.accesses) {
      if (!isAtFault(access) || !explainedAccesses.insert(access.place).second) continue;
      // What uses a volatile value waits for it lane by lane, or is scalar because of it.
      bool isSerial = access.cause == Cause::Volatile || access.cause == Cause::SharedVolatile;
      double seconds =
          isSerial ? take(access.place) : take(access.place, found.accessSeconds.at(access.place));
      std::string text = nameOf(access) + ": " + access.reason;
      if (access.cause == Cause::Aliasing && kernel.launches.each(Commands::Overlapping) > 0.5)
        blame(
            access.place, seconds, "overlapping buffers",
            "Pass separate buffers if the results allow it. Otherwise read into private variables before the "
            "first store; 'restrict' would be wrong here.",
            "the host passes buffers that overlap, so " + text);
      else
        blame(access.place, seconds, causeFor(access), text);
    }
  }

  void blameOperations() {
    for (const compiler::Problem& problem : report.problems)
      if (is_contained({Cause::Atomic, Cause::DoublePromotion, Cause::WideDivision, Cause::SerialCall},
                       problem.cause))
        blame(problem.place, take(problem.place), problem.cause, problem.text);
  }

  void blameIdleLanes() {
    double idle = 0;
    for (const IdleLanes& lanes : findIdleLanes(found.tally, unexplained)) {
      idle += lanes.seconds;
      std::string share = percent(lanes.seconds / lanes.governedSeconds);
      if (lanes.fork == Counter::Fork::Loop)
        blame(lanes.place, lanes.seconds, Cause::DivergentLoop,
              share + " of the lanes wait for the last work-item to leave the loop");
      else if (lanes.fork == Counter::Fork::Branch)
        blame(lanes.place, lanes.seconds, Cause::DivergentBranch,
              share + " of the lanes are idle under this branch");
      else
        blameRows(lanes.seconds, share);
    }
    double left = 0;
    for (double seconds : make_second_range(unexplained)) left += seconds;
    for (double& seconds : make_second_range(unexplained)) seconds *= left == 0 ? 0 : 1 - idle / left;
  }

  void blameRows(double seconds, const std::string& share) {
    const Total& launches = kernel.launches;
    unsigned dimension = report.regions.front().dimension;
    unsigned lanes = std::ranges::max(report.regions, {}, &compiler::RegionReport::maskedWidth).maskedWidth;
    uint64_t row = launches.localSize[dimension];
    if (row < launches.globalSize[dimension])
      blame(
          report.place, seconds, "poor local size",
          formatv("If the kernel allows other sizes, make the local size a multiple of {0} in dimension {1}.",
                  lanes, dimension)
              .str(),
          formatv("groups are {0} wide, so {1} of the lanes have no work-item", row, share));
    else
      blame(report.place, seconds, "too few work-items", "Divide the work among more work-items.",
            formatv("the launch is {0} wide in dimension {1}, so {2} of the lanes have no work-item", row,
                    dimension, share));
  }

  /// The library's code has the place of its call.
  void blameMaths() {
    static const Regex function(
        "^(a?(sin|cos|tan)(h|pi)?|atan2|sincos|exp(2|10|m1)?|log(2|10|1p)?|pow[nr]?|cbrt|"
        "erfc?|[lt]gamma|fmod|remainder|hypot|r?sqrt) *\\(");
    for (const auto& [place, seconds] : timeOf([](const Instruction&) { return true; })) {
      const std::vector<std::string>& lines = kernel.sources->linesOf(place.file);
      if (SmallVector<StringRef> name;
          place.column != 0 && place.line <= lines.size() &&
          function.match(StringRef(lines[place.line - 1]).substr(place.column - 1), &name))
        blame(place, take(place, seconds), mathsFunction,
              "Call it less often, or in single precision: move it out of loops, or use a recurrence or a "
              "short polynomial. On a CPU, the native_ forms are no faster.",
              "the time is in '" + name[1] + "'");
    }
    for (const auto& [place, seconds] : timeOf(std::mem_fn(&Instruction::isDivision)))
      blame(
          place, take(place, seconds), "division",
          "Divide once outside the loop, by a constant, or by multiplying with a reciprocal if its rounding "
          "will do.",
          "the CPU's divider is several times slower than its multipliers");
    for (const auto& [place, seconds] : timeOf(std::mem_fn(&Instruction::isCall)))
      blame(place, take(place, seconds), "library call", "Call it less often.",
            "the time is in a function of the runtime or of the maths library");
  }

  void blameSpills() {
    for (const auto& [place, seconds] : timeOf(std::mem_fn(&Instruction::spills)))
      if (report.privateBytes == 0)
        blame(place, take(place, seconds), Cause::Spills, "values go to the stack and back");
      else
        blame(place, take(place, seconds), "private memory",
              "Keep private arrays short and index them with constants, so that they stay in registers, and "
              "keep "
              "fewer values alive.",
              formatv("values go to the stack and back; a work-item has {0} bytes of arrays",
                      report.privateBytes));
  }

  void blameScalarCode() {
    if (any_of(report.regions, [](const compiler::RegionReport& region) { return region.maskedWidth != 0; }))
      return;
    for (const compiler::Problem& problem : report.problems)
      if (problem.cause == Cause::SpinWait || problem.cause == Cause::TurnedOff)
        for (const Place& place : make_first_range(kernel.lines))
          blame(problem.place, take(place), problem.cause, problem.text);
  }

  void blameMemory() {
    std::map<Place, double> waits = timeOf(std::mem_fn(&Instruction::touchesMemory));
    double all = 0;
    for (auto& [place, seconds] : waits) all += seconds = take(place, seconds);
    if (all < leastPlainShare * total || isAtLimit()) return;
    for (const auto& [place, seconds] : waits)
      blame(place, seconds, "memory accesses",
            "Use each loaded value for more results, and walk memory in the order of its addresses.",
            "the time is in loads and stores whose pattern is not at fault");
  }

  bool isAtLimit() const { return kernel.roofline && kernel.roofline->share() >= shareAtLimit; }

  std::vector<Problem> conclude() {
    std::vector<Problem> problems;
    // No change to the code can save what the machine needs in any case, unless it removes operations.
    double needed = kernel.roofline ? total * std::min(kernel.roofline->share(), 1.0) : 0;
    double unavoidable = needed;
    for (auto& [worst, seconds, lines] : make_second_range(suspects)) {
      bool savesOperations =
          kernel.roofline && !kernel.roofline->isBoundByMemory() &&
          is_contained({mathsFunction, compiler::nameOf(Cause::DoublePromotion)}, worst.cause);
      worst.seconds = savesOperations ? seconds : std::min(seconds, total - needed);
      if (savesOperations) unavoidable -= needed * seconds / total;
      if (lines.size() > 1) worst.text += formatv(" (and on {0})", counted(lines.size() - 1, "more line"));
      if (worst.seconds >= leastShare * total) problems.push_back(worst);
    }
    if (kernel.roofline && isAtLimit()) {
      bool isMemory = kernel.roofline->isBoundByMemory();
      problems.push_back(
          {isMemory ? "memory bandwidth" : "peak arithmetic", unavoidable, describe(*kernel.roofline),
           isMemory ? "Little is left to gain in this kernel. Move fewer bytes: use narrower types, or "
                      "join it with the kernel before or after it."
                    : "Little is left to gain in this kernel, other than by doing fewer operations.",
           &kernel, lineOf(report.place)});
    }
    return problems;
  }

  const Kernel& kernel;
  const compiler::KernelReport& report;
  const Examination& found;
  double total;
  std::map<Place, double> unexplained;
  std::set<Place> explainedAccesses;
  /// By cause and remedy.
  std::map<std::pair<std::string, std::string>, Suspect> suspects;
};

} // namespace

std::vector<Problem> findKernelProblems(const Kernel& kernel, const Examination& found) {
  return kernel.report ? Detective(kernel, *kernel.report, found).run() : std::vector<Problem>();
}

} // namespace weft::profile
