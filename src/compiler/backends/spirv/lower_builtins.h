// Turns calls of OpenCL C's built-in functions into operations.
#pragma once

#include "compiler/backends/spirv/operation.h"

namespace weft::compiler::spirv {

/// Any other function that is only declared stays, to be imported.
void lowerBuiltins(llvm::Module& module, Binary& binary);

/// What a mangled name tells of a parameter, and LLVM's types do not.
struct Parameter {
  /// The type of the number or the vector, or of those that it points to. Null for anything else.
  llvm::Type* data = nullptr;
  bool isUnsigned = false;
};

struct BuiltinCall {
  llvm::CallInst& call;
  llvm::StringRef name;
  /// Empty if the name is not mangled.
  llvm::ArrayRef<Parameter> parameters;

  unsigned size() const { return call.arg_size(); }
  llvm::Value* operator[](unsigned index) const { return call.getArgOperand(index); }
  llvm::Type* type() const { return call.getType(); }
  /// An argument, which keeps its source's type if it is a pointer.
  Operand operand(unsigned index) const;
  Operands operands() const;
};

// Each handles one family. It returns what replaces the call, or null if the function is not of that family.
llvm::Value* lowerMaths(const BuiltinCall& call, OperationBuilder& builder);
llvm::Value* lowerConversion(const BuiltinCall& call, OperationBuilder& builder);
llvm::Value* lowerSynchronisation(const BuiltinCall& call, OperationBuilder& builder);
llvm::Value* lowerGroupFunction(const BuiltinCall& call, OperationBuilder& builder);
llvm::Value* lowerImageFunction(const BuiltinCall& call, OperationBuilder& builder);

/// The same for an atomic access or a fence of LLVM's.
llvm::Value* lowerAtomicInstruction(llvm::Instruction& access, OperationBuilder& builder);

} // namespace weft::compiler::spirv
