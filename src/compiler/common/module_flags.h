#pragma once

namespace weft::compiler {

/// Some part of the program was compiled with -cl-fp32-correctly-rounded-divide-sqrt.
constexpr const char* exactRootsFlag = "weft.exact-roots";

/// On a kernel; see `markLoneSubGroups`.
constexpr llvm::StringLiteral loneSubGroupAttribute = "weft.lone-sub-group";

} // namespace weft::compiler
