// The attributes of Intel's FPGA dialect, and `channel`, which the prelude turns into one.
#pragma once

#include "compiler/frontend/fpga/declarations.h"

#include <memory>

namespace weft::compiler::fpga {

/// While one exists, the Clang that runs on this thread knows the attributes and records them.
class AttributeReader {
public:
  AttributeReader(bool isForFpga, Declarations& declarations);
  ~AttributeReader();

  /// Reports what is wrong with the attributes of a kernel taken together. Call it once the source is parsed.
  void finish();

  class State;

private:
  std::unique_ptr<State> state;
};

} // namespace weft::compiler::fpga
