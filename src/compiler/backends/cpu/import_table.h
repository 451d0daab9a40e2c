// `abi::importTable`, as the linker puts it together from a part in each object.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::compiler {

/// Makes the module's table, if it has one, such a part. The parts lie in the order of the objects.
void shareImportTable(llvm::Module& module);

/// An AArch64 object that defines each of `functions` as a jump through its own part, in that order.
llvm::Expected<std::string> makeImportStubs(llvm::ArrayRef<llvm::StringRef> functions,
                                            llvm::TargetMachine& machine);

} // namespace weft::compiler
