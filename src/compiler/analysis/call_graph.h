// Who calls whom before anything is inlined, and how large that would make them.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

#include <map>

namespace weft::compiler {

class CallSizes {
public:
  struct Node {
    uint64_t instructions = 0;
    /// Those that are likely to outlast the first simplification.
    uint64_t weight = 0;
    llvm::SmallMapVector<llvm::Function*, unsigned, 4> callees;
    /// It, or a function that it reaches, has something that the kernel's own passes must see.
    bool mustInline = false;
    /// The most calls of it that one use of `reachedFrom` has met.
    uint64_t calls = 0;
  };

  /// Callees come before their callers.
  using Order = llvm::SmallVector<llvm::Function*>;
  Order reachedFrom(llvm::ArrayRef<llvm::Function*> roots);

  const Node& operator[](const llvm::Function* function) const { return nodes.at(function); }

  /// The sum of the sizes of the last function and of each routine, with what is inlined into them. `stays`
  /// says which are routines, and is given such a size.
  using Test = llvm::function_ref<bool(llvm::Function&, uint64_t size)>;
  uint64_t sizeOf(const Order& order, uint64_t Node::* measure, Test stays) const;
  /// Refuses a kernel that would exceed the limit on instructions once all but routines are inlined.
  llvm::Error checkInlinedSize(const Order& order) const;

private:
  void visit(llvm::Function& function, llvm::DenseSet<llvm::Function*>& seen, Order& order);

  std::map<const llvm::Function*, Node> nodes;
};

/// Whether the source says `noinline` of a function other than a kernel.
bool asksToStay(const llvm::Function& function);

/// A CPU's kernel of up to this weight has all other calls inlined.
constexpr uint64_t smallKernelWeight = 8'000;

} // namespace weft::compiler
