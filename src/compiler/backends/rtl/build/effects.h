// The operations of a pipeline on memories and channels, and the orders that they must keep.
#pragma once

#include "compiler/backends/rtl/build/predicates.h"

namespace weft::compiler::rtl {

/// One use of a port, a bank or a channel.
struct Effect {
  enum Kind : uint8_t { Buffer, Ram, Channel, Fence };

  Kind kind;
  const llvm::BasicBlock* block;
  /// The port, bank or channel.
  uint32_t index = 0;
  bool writes = false;
  NodeId node = 0;
  /// For memory: it covers all the accesses of the unit.
  std::shared_ptr<const fpga::Access> access{};
  size_t members = 1;
  /// Of a port. A store has none unless something has to wait for it.
  std::optional<NodeId> reply{};
};

/// Adds a node that uses a new link.
Wire useLink(Pipeline& pipeline, Op op, Link link, unsigned width, llvm::ArrayRef<Wire> operands);

/// `effects` are in the order of the program. `leaves` says whether an iteration is the pipeline's last.
void orderEffects(llvm::MutableArrayRef<Effect> effects, Wire leaves, const Region& region,
                  Predicates& predicates, KernelContext& context, Pipeline& pipeline);

/// Decides which ports stream, and so how long before its reply each request comes. Requires a tidy graph.
void setPortLatencies(Pipeline& pipeline, bool isLongLoop);

} // namespace weft::compiler::rtl
