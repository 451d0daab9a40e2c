// Instructions of SPIR-V that LLVM lacks, held in its IR as calls until they are written.
#pragma once

#include "compiler/backends/spirv/binary.h"

#include <llvm/IR/IRBuilder.h>
#include <spirv/unified1/OpenCL.std.h>

namespace weft::compiler::spirv {

/// The address space of the variables that hold a work-item's ids. Each has its `spv::BuiltIn` as metadata.
constexpr unsigned inputSpace = 7;
constexpr llvm::StringLiteral builtInTag = "spirv.built_in";
/// On an operation: a list of decorations, each a list of numbers.
constexpr llvm::StringLiteral decorationsTag = "spirv.decorations";
/// The callee. The first argument is the opcode. An `immarg` is a literal, and `elementtype` says what a
/// pointer must point to; otherwise that is a byte. `OpCopyObject` only gives a value another LLVM type.
constexpr llvm::StringLiteral operationName = "spirv.operation";

struct Operand {
  Operand(llvm::Value* value, llvm::Type* pointee = nullptr) : value(value), pointee(pointee) {}

  llvm::Value* value;
  llvm::Type* pointee;
  bool isLiteral = false;
};
using Operands = llvm::SmallVector<Operand>;

/// Builds what takes the place of one instruction.
class OperationBuilder : public llvm::IRBuilder<> {
public:
  OperationBuilder(llvm::Instruction& old, Binary& binary);

  Operand literal(uint32_t word);
  llvm::CallInst* operation(spv::Op opcode, llvm::Type* result, llvm::ArrayRef<Operand> operands);
  /// An instruction of `OpenCL.std`.
  llvm::CallInst* extended(OpenCLLIB::Entrypoints number, llvm::Type* result,
                           llvm::ArrayRef<Operand> operands);
  void decorate(llvm::CallInst& operation, llvm::ArrayRef<uint32_t> decoration);
  llvm::Value* loadBuiltIn(spv::BuiltIn which, llvm::StringRef name, llvm::Type* type);

  /// Erases the old instruction. `value` is ignored if that has no result.
  void replaceWith(llvm::Value* value);

  Binary& binary;

private:
  llvm::Instruction& old;
};

/// Nothing if `value` is not an operation.
std::optional<spv::Op> opcodeOf(const llvm::Value& value);

} // namespace weft::compiler::spirv
