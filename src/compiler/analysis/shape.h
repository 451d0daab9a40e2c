// How one value differs between the work-items of a vector, and how operations change that.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Instruction.h>

namespace weft::compiler {

struct Shape {
  enum Kind : uint8_t {
    /// Not yet seen, or undefined: it may be given any shape.
    Unknown,
    Uniform,
    /// Lane `l` of an integer or pointer holds `base + stride * l`, wrapped to the type.
    Affine,
    /// Linear with a stride that is known only at run time. Code treats it as varying.
    Strided,
    Varying,
  };

  Kind kind = Unknown;
  int64_t stride = 0;
  /// The base of a narrow integer is kept in 64 bits. These say that extending an active lane with its
  /// sign, or with zeros, gives the unwrapped `base + stride * l`.
  bool signedExact = false;
  bool unsignedExact = false;
  /// Affine only in vectors that pass a run-time test, which most do: `i % n`, or `min(i, n)`.
  bool guessed = false;

  static Shape uniform() { return {Uniform}; }
  static Shape varying() { return {Varying}; }
  static Shape affine(int64_t stride) { return {Affine, stride, true, true}; }

  bool isUniform() const { return kind <= Uniform; }
  bool isAffine() const { return kind == Affine; }
  /// Whether the lanes have to be computed one by one, rather than from a scalar.
  bool needsVector() const { return kind > Affine || guessed; }

  auto operator<=>(const Shape&) const = default;
};

using ShapeLookup = llvm::function_ref<Shape(const llvm::Value*)>;

/// The most precise shape that describes both.
Shape meet(Shape first, Shape second);

/// The shape of an instruction that is neither a phi nor touches memory, from those of its operands.
Shape transfer(const llvm::Instruction& instruction, ShapeLookup shapeOf);

/// Whether the base of the result follows from its operands' bases by the instruction's own arithmetic. The
/// other affine instructions are monotonic, and are tested at the first and last lane.
bool isLinear(const llvm::Instruction& instruction, ShapeLookup shapeOf);

/// Whether such a monotonic instruction reads its operands as signed.
bool readsSigned(const llvm::Instruction& instruction);

/// Whether `condition` is built from comparisons of affine values, so that neighbouring lanes mostly agree on
/// it and scalar code can tell when they do.
bool isGuard(const llvm::Value* condition, ShapeLookup shapeOf);

} // namespace weft::compiler
