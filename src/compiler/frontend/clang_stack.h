#pragma once

#include "base/os/supervisor.h"

namespace weft::compiler {

/// As `supervise`, and keeps Clang on the stack that is watched.
int superviseCompiler(const std::function<void()>& prepare, const std::function<int()>& body,
                      Refusal refusal);

} // namespace weft::compiler
