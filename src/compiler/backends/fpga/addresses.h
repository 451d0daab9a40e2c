// Addresses as polynomials, so that two can be compared however their indices were written.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include <map>
#include <unordered_map>

namespace weft::compiler::fpga {

/// A sorted product of values that are not taken apart. A loop's header stands for the number of its
/// iteration.
using Term = std::vector<const llvm::Value*>;

struct Polynomial {
  /// No coefficient is zero.
  std::map<Term, int64_t> terms;
  int64_t constant = 0;

  void add(const Polynomial& other, int64_t factor = 1);
  /// Whether any factor of any term passes the test.
  bool has(llvm::function_ref<bool(const llvm::Value*)> test) const;
};

/// How an address changes from one iteration, or one work-item, to the next.
struct Stride {
  enum Kind : uint8_t { Constant, Unknown, Irregular, Loaded } kind = Constant;
  int64_t bytes = 0;

  bool is(int64_t size) const { return kind == Constant && bytes == size; }
};

/// Supposes that indices of 32 bits and more do not wrap around.
/// Requires: loops have preheaders, and what is invariant in a loop lies outside it.
class Addresses {
public:
  Addresses(const llvm::Function& kernel, const llvm::LoopInfo& loops);

  /// In bytes, for a pointer.
  const Polynomial& of(const llvm::Value* value);
  /// Whether the phi changes by the same amount in each iteration of its loop.
  bool isCounter(const llvm::PHINode& phi) { return stepOf(phi).has_value(); }

  Stride acrossIterations(const Polynomial& address, const llvm::Loop& loop) const;
  /// Along dimension 0.
  Stride acrossWorkItems(const Polynomial& address) const;
  bool dependsOnData(const Polynomial& address) const;
  /// A power of two that divides the terms, up to `limit`, to which buffers are taken to be aligned.
  uint64_t alignmentOf(const Polynomial& address, uint64_t limit) const;

  static bool variesIn(const llvm::Value* factor, const llvm::Loop& loop);

private:
  std::optional<Polynomial> takeApart(const llvm::Value* value);
  std::optional<Polynomial> offsetOf(const llvm::GEPOperator& address);
  std::optional<Polynomial> stepOf(const llvm::PHINode& phi);
  Stride stepAlong(const Polynomial& address, llvm::function_ref<bool(const llvm::Value*)> isCount,
                   llvm::function_ref<bool(const llvm::Value*)> varies) const;

  const llvm::DataLayout& layout;
  const llvm::LoopInfo& loops;
  std::unordered_map<const llvm::Value*, Polynomial> known;
  /// What is computed from the work-item's id along dimension 0, and from the contents of memory.
  llvm::DenseSet<const llvm::Value*> fromId;
  llvm::DenseSet<const llvm::Value*> fromData;
};

} // namespace weft::compiler::fpga
