// The instructions that ran, with their source lines and their samples.
#pragma once

#include "profile/profile.h"

#include <llvm/Target/TargetMachine.h>

namespace weft::profile {

struct Instruction {
  std::string text;
  Place place;
  uint64_t address = 0;
  bool isBranchTarget = false;
  /// Other than the stack.
  bool touchesMemory = false;
  /// It moves a vector or a floating-point number to or from the stack. Addresses and counters cost little.
  bool spills = false;
  bool isAtomic = false;
  bool isGather = false;
  bool isDivision = false;
  bool isCall = false;
  /// Of all the samples.
  double share = 0;
};

/// Disassembles each function of `library` that has a sample. `object` has been built again from the same
/// kernel, with line tables, and gives its lines to a function that has come out the same.
std::vector<Instruction> readMachineCode(llvm::StringRef library, llvm::StringRef object,
                                         const records::Filled<records::Samples>& samples,
                                         const llvm::TargetMachine& machine);

} // namespace weft::profile
