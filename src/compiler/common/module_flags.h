#pragma once

namespace weft::compiler {

/// Some part of the program was compiled with -cl-fp32-correctly-rounded-divide-sqrt.
constexpr const char* exactRootsFlag = "weft.exact-roots";

/// On a kernel, with a size; see `markExpectedSubGroups`.
constexpr llvm::StringLiteral expectedSubGroupAttribute = "weft.expected-sub-group";

} // namespace weft::compiler
