// Loads, stores and atomic operations, merged into the units that the report lists.
#pragma once

#include "compiler/backends/rtl/build/effects.h"
#include "compiler/backends/rtl/build/values.h"

namespace weft::compiler::rtl {

/// A unit loads at the first of its accesses, and stores at the last.
class Accesses {
public:
  Accesses(const Region& region, KernelContext& context, Predicates& predicates, Values& values,
           Pipeline& pipeline, std::vector<Effect>& effects);

  /// Returns the instruction's result.
  Wires build(const fpga::Access& access);

private:
  struct Piece {
    int64_t begin;
    Wire data;
    Wire enable;
  };

  struct Unit {
    llvm::SmallVector<const fpga::Access*, 1> members;
    /// It covers them all.
    std::shared_ptr<fpga::Access> whole;
    /// Of a load that has been made: its bytes, and for a buffer its effect.
    Wire data;
    size_t effect = 0;
    std::vector<Piece> stored;
  };

  Wire load(Unit& unit, const fpga::Access& access);
  bool joinsLoad(Unit& unit, const fpga::Access& access);
  void store(Unit& unit, const fpga::Access& access);
  Wires update(const Unit& unit, const fpga::Access& access);
  /// Adds a port, and its effect.
  Effect& request(Port::Kind kind, const Unit& unit, const fpga::Access& access, Wire enable,
                  llvm::ArrayRef<Wire> payload, unsigned replyBits);
  /// The number of the unit's first word in its memory.
  Wire firstWordOf(const Unit& unit, const fpga::Access& access);
  Wire readBanks(const Unit& unit, const fpga::Access& access);
  void writeBanks(const Unit& unit, const fpga::Access& access, Wire data, Wire mask);

  KernelContext& context;
  Predicates& predicates;
  Values& values;
  Pipeline& pipeline;
  Graph& graph;
  std::vector<Effect>& effects;
  std::deque<Unit> units;
  llvm::DenseMap<const fpga::Access*, Unit*> unitOf;
};

} // namespace weft::compiler::rtl
