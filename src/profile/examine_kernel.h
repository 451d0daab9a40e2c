// Brings a kernel's samples, its counts and the compiler's report together.
#pragma once

#include "profile/lanes.h"
#include "profile/machine_code.h"

namespace weft::profile {

/// What a run has left about its programs and their code.
struct Evidence {
  explicit Evidence(const std::string& folder);
  /// Null if it is not known.
  const records::Program* program(llvm::StringRef id) const;

  std::string folder;
  std::vector<records::Filled<records::Program>> programs;
  std::vector<records::Filled<records::Samples>> samples;
  std::vector<records::Filled<records::Counts>> counts;
};

/// What the search for problems needs besides the `Kernel`.
struct Examination {
  std::vector<Instruction> instructions;
  /// Empty if the kernel was not counted.
  Tally tally;
  /// The time at each of the report's accesses, by its place with its column.
  std::map<Place, double> accessSeconds;
};

/// Fills in the kernel's report, lines and roofline. Empty if it has no samples.
std::optional<Examination> examineKernel(Kernel& kernel, const Evidence& evidence, Profile& profile);

} // namespace weft::profile
