// The steps of weft_pack_builtins, which turns the library's bitcode into the file that the compiler reads.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace weft::builtins {

/// Defines each function `libclc_f` that `library` declares as `libclc`'s function `f`, adapted to SPIR.
llvm::Error importLibclc(llvm::Module& library, std::unique_ptr<llvm::Module> libclc);

/// Writes the external functions of `library` in the layout of `library_file.h`.
void writeLibrary(llvm::Module& library, llvm::raw_ostream& out);

} // namespace weft::builtins
