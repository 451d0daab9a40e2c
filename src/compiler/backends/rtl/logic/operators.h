// Long operations. Each is scheduled once, and becomes a module that pipelines instantiate.
#pragma once

#include "compiler/backends/rtl/logic/schedule.h"
#include "compiler/backends/rtl/logic/wire.h"

#include <llvm/ADT/StringMap.h>

#include <deque>

namespace weft::compiler::rtl {

struct Operator {
  std::string name;
  /// Its ports are `a`, `b` and `c`, in the order of its inputs.
  Graph graph;
  llvm::SmallVector<unsigned> inputWidths;
  unsigned width = 0;
  /// An expression of Verilog that gives the same result faster in a simulator; empty if there is none.
  std::string model;
  Schedule schedule;
};

/// Those for one clock.
class Operators {
public:
  Operators(const Delays& delays, unsigned megahertz) : delays(delays), megahertz(megahertz) {}

  /// `logic` describes the operator, unless one has this name and these widths already.
  Wire call(llvm::StringRef name, llvm::ArrayRef<Wire> operands,
            llvm::function_ref<Wire(llvm::ArrayRef<Wire>)> logic, llvm::StringRef model = {});

  Clock clock() const { return {delays, 1000.0F / static_cast<float>(megahertz), timings}; }
  const Operator& operator[](size_t index) const { return operators[index]; }

private:
  const Delays& delays;
  unsigned megahertz;
  std::deque<Operator> operators;
  std::vector<Timing> timings;
  llvm::StringMap<uint32_t> indices;
};

} // namespace weft::compiler::rtl
