// The types, constants and variables of a module.
//
// SPIR-V's pointers have types, and LLVM's do not. A variable, an element's address and a structure that is
// passed by value point to their own type. Every other pointer points to bytes, and is cast where it is used.
#pragma once

#include "compiler/backends/spirv/binary.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

namespace weft::compiler::spirv {

/// The numbers of Clang's `spirv.Image` type, which are the operands of `OpTypeImage`.
enum ImageParameter : uint8_t { Dimensions, Depth, Arrayed, Multisampled, Sampled, Format, Access };

class Declarations {
public:
  Declarations(const llvm::Module& module, Binary& binary) : module(module), binary(binary) {}

  /// The type of a value. An integer of an odd width is held in 64 bits, or in a vector of two such words.
  Id type(llvm::Type* type);
  /// A null `pointee` means a byte.
  Id pointerType(llvm::Type* pointer, llvm::Type* pointee);
  /// What the id of `pointer` points to.
  llvm::Type* pointeeOf(const llvm::Value& pointer) const;

  /// A pointer is given the type that points to `pointee`.
  Id constant(const llvm::Constant& value, llvm::Type* pointee = nullptr);
  Id variable(const llvm::GlobalVariable& variable);
  Id function(const llvm::Function& function);

  /// Names a function or a variable, and exports or imports it if other modules can see it.
  void link(Id id, const llvm::GlobalValue& value);

private:
  Id makeType(llvm::Type* type);
  Id storedType(llvm::Type* type);
  Id structType(llvm::StructType& type);
  Id handleType(llvm::TargetExtType& type);
  Id imageType(llvm::TargetExtType& type);
  Id makeConstant(const llvm::Constant& value);
  Id number(llvm::Type* type, const llvm::APInt& bits);
  Id expression(const llvm::ConstantExpr& value);
  Id unknown(llvm::Type* type);
  spv::StorageClass storageClass(llvm::Type* pointer);

  const llvm::Module& module;
  Binary& binary;
  llvm::DenseMap<llvm::Type*, Id> types;
  /// Zero while a variable's initial value is being written.
  llvm::DenseMap<const llvm::Constant*, Id> values;
};

/// Whether SPIR-V has arithmetic on `type`, if it is an integer or a vector of them.
bool hasNativeWidth(const llvm::Type* type);

/// SPIR-V has no array without elements.
bool hasEmptyArray(const llvm::Type* type);

/// The instruction for a cast between address spaces; nothing unless one is generic and contains the other.
std::optional<spv::Op> spaceCastOpcode(const llvm::Type* from, const llvm::Type* to);

} // namespace weft::compiler::spirv
