// Where the time of a run went, and what would help. Times are seconds on the clock, not of a CPU.
#pragma once

#include "compiler/report/sources.h"
#include "image/profile.h"

#include <list>
#include <map>

namespace weft::profile {

namespace records = image::profile;
using compiler::Place;
using records::Commands;

/// The sum of some sheets of `Commands`. Its description is that of the one with most time.
struct Total : records::Filled<Commands> {
  void add(const records::Filled<Commands>& sheet);

  double seconds(Commands::Figure figure = Commands::Nanoseconds) const { return 1e-9 * of(figure); }
  double of(Commands::Figure figure) const { return static_cast<double>((*this)[figure]); }
  double each(Commands::Figure figure) const { return of(figure) / std::max(of(Commands::Count), 1.0); }

private:
  uint64_t longest = 0;
};

struct Line {
  double seconds = 0;
  double gatherSeconds = 0;
  double atomicSeconds = 0;
  double denormalSeconds = 0;
  // Each is absent unless it applies to the line, and the kernel was counted.
  /// The share of a vector's lanes that ran it.
  std::optional<double> liveLanes;
  /// For a work-item that enters the loop that starts here.
  std::optional<double> trips;
  std::optional<double> guessesHeld;
  /// The share of its vectors in which a product or quotient met a denormal.
  std::optional<double> denormals;
};

struct Roofline {
  double operationsPerSecond = 0;
  double bytesPerSecond = 0;
  /// The machine's, for the kernel's mix of types and of reads and writes, and for the size of its data.
  double peakOperations = 0;
  double peakBytes = 0;

  bool isBoundByMemory() const { return bytesPerSecond / peakBytes >= operationsPerSecond / peakOperations; }
  /// Of the nearer limit.
  double share() const { return std::max(bytesPerSecond / peakBytes, operationsPerSecond / peakOperations); }
};

/// One kernel of one program, on one kind of device.
struct Kernel {
  /// Its variant is the one that ran longest, and all else is about that.
  Total launches;
  std::map<std::string, double> variantSeconds;
  /// Only a kernel that matters has the rest.
  std::optional<compiler::KernelReport> report;
  uint64_t samples = 0;
  /// By file and line.
  std::map<Place, Line> lines;
  std::optional<Roofline> roofline;
  /// What could not be measured, and why.
  std::vector<std::string> caveats;
  /// Null without a report.
  compiler::Sources* sources = nullptr;
};

struct Problem {
  /// A few words, which scripts may match.
  std::string cause;
  /// The time that it accounts for.
  double seconds = 0;
  std::string text;
  std::string remedy;
  const Kernel* kernel = nullptr;
  Place place{};
};

struct BuildTotal {
  uint64_t count = 0;
  uint64_t cached = 0;
  double seconds = 0;
};

struct Profile {
  records::Run run;
  /// The builds that the program asked for, the variants that a launch waited for, and the others.
  BuildTotal builds;
  BuildTotal awaitedVariants;
  BuildTotal backgroundVariants;
  /// Of the counted code, which no other figure includes.
  BuildTotal ownBuilds;
  // Each has the longest first.
  std::vector<Kernel> kernels;
  std::vector<Total> otherCommands;
  std::vector<Problem> problems;
  std::list<compiler::Sources> sources;

  /// In commands, and in the builds that the program waited for.
  double seconds() const;
};

/// Reads what `weft profile` and its command have left, and builds the kernels that matter again to explain
/// them.
Profile readProfile(const std::string& folder);

} // namespace weft::profile
