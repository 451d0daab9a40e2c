#include "compiler/frontend/clang_stack.h"

#include <clang/Basic/Stack.h>

namespace weft::compiler {

int superviseCompiler(const std::function<void()>& prepare, const std::function<int()>& body,
                      Refusal refusal) {
  constexpr size_t skippedBytes = clang::DesiredStackSize + 4096;
  auto run = [&] {
    // Just short of `DesiredStackSize`, Clang warns and moves to a small stack that nobody watches. Beyond
    // that mark it stays where it is.
    clang::noteBottomOfStack();
    [[maybe_unused]] void* volatile skipped = __builtin_alloca(skippedBytes);
    return body();
  };
  return supervise(prepare, run, refusal, skippedBytes);
}

} // namespace weft::compiler
