// Gives the language each extension that the devices advertise, in every version.
#pragma once

#include "compiler/frontend/options.h"

namespace clang {
class CompilerInstance;
}

namespace weft::compiler {

/// Clang's options for the extensions' macros and functions.
std::vector<std::string> extensionArguments(const BuildOptions& options);

/// Keeps Clang from warning of a pragma that names an advertised extension.
void acceptExtensionPragmas(clang::CompilerInstance& instance, const BuildOptions& options);

/// Whether the source has named something of an advertised extension that Clang has only from OpenCL C 2.0.
bool namesLaterExtension(clang::CompilerInstance& instance);

/// Whether it has named a function that only `intel_functions.cl` declares.
bool namesIntelFunction(clang::CompilerInstance& instance);

} // namespace weft::compiler
