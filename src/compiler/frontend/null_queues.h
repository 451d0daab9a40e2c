#pragma once

#include <memory>

namespace clang {
class ASTConsumer;
}

namespace weft::compiler {

/// Clang's code generator crashes where queues or device events are compared, and where `CLK_NULL_QUEUE`,
/// which is 0, is converted other than in an initialiser. This consumer first gives those expressions forms
/// that work.
std::unique_ptr<clang::ASTConsumer> makeNullQueueMender();

} // namespace weft::compiler
