// Static modulo scheduling: gives each node its stage, and finds how often an iteration can start.
#pragma once

#include "compiler/backends/rtl/logic/family.h"
#include "compiler/backends/rtl/logic/graph.h"

#include <optional>

namespace weft::compiler::rtl {

/// The logic before a node's first register, the registers, and the logic after the last. Without registers,
/// the result comes `head` after the operands, unless it has a `tail`: then it does not depend on them.
struct Timing {
  float head = 0;
  int latency = 0;
  float tail = 0;
};

struct Clock {
  const Delays& delays;
  /// In nanoseconds.
  float period;
  /// By the index of a `Call`.
  llvm::ArrayRef<Timing> operators{};
};

/// Operations that depend on their own results of earlier iterations.
struct Recurrence {
  std::vector<NodeId> nodes;
  std::vector<Order> orders;
};

struct Schedule {
  /// Cycles from one iteration to the next, and from the start of one to its end.
  unsigned interval = 1;
  unsigned depth = 1;
  /// The longest path between registers. It exceeds the period if one operation does, or if that brings the
  /// interval down to the one that is wanted.
  float period = 0;
  /// The node at its end.
  NodeId slowest = 0;
  /// What rules out a shorter interval.
  std::optional<Recurrence> limit;
  /// The graph as an operator.
  Timing timing;
};

/// Requires a tidy graph. `interval` is the one that the source asks for, or zero.
/// Ensures: exits are in the last stage.
Schedule schedule(Graph& graph, const Clock& clock, unsigned interval = 0);

/// The stage in which an iteration leaves its value in a `Carried` node.
int writeStageOf(const Graph& graph, const Node& carried);

} // namespace weft::compiler::rtl
