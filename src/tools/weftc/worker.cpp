#include "tools/weftc/worker.h"

#include "base/limits.h"
#include "base/os/files.h"
#include "base/os/process.h"
#include "base/os/sockets.h"
#include "compiler/compile.h"
#include "compiler/frontend/clang_stack.h"
#include "tools/weftc/dump.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/PrettyStackTrace.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <thread>

namespace weft {
namespace {

constexpr int connection = standardInput;

/// Whether the client is waiting for a response that has not been started.
std::atomic<bool> responseOwed = false;

constexpr size_t mostCapturedBytes = 16384;

/// Answers the request in hand with a failure, and ends the process.
[[noreturn]] void giveUp(image::Status status, const char* what, const char* detail) {
  // After a crash the allocator may be locked or damaged. The client then sees the socket close instead.
  endProcessWithin(2);
  if (responseOwed.exchange(false)) {
    image::Response response;
    response.status = status;
    response.log =
        std::string("error: ") + what + detail + "\n" + readStart(standardError, mostCapturedBytes);
    response.workerExits = true;
    image::sendResponse(connection, response);
  } else {
    // The client shows what a worker printed before `captureOutput`.
    std::fprintf(stderr, "error: %s%s\n", what, detail);
  }
  std::_Exit(EXIT_FAILURE);
}

[[noreturn]] void fail(const char* what, const char* detail) {
  giveUp(image::Status::CompilerError, what, detail);
}

void refuse(const std::string& reason) { giveUp(image::Status::ProgramError, reason.c_str(), ""); }

void reportFaultsToClient() {
  // Assertions and LLVM's account of a crash are kept for the build log, and off the application's terminal.
  captureOutput();
  onCrash([](const char* signal) { fail("the compiler crashed: ", signal); });
  // LLVM's handlers run first, on a stack of their own. They print what was going on, and pass the signal on.
  llvm::EnablePrettyStackTrace();
  ignoreFileSizeSignal();

  llvm::install_fatal_error_handler([](void*, const char* why, bool) { fail("the compiler failed: ", why); });
  llvm::install_bad_alloc_error_handler(
      [](void*, const char* why, bool) { fail("the compiler ran out of memory: ", why); });
}

/// A build may run for long, and must not outlive the application that wants it.
void exitOnHangUp() {
  std::thread([] {
    if (awaitHangUp(connection)) std::_Exit(EXIT_SUCCESS);
  }).detach();
}

image::Response answer(const image::Request& request) {
  Watch watch(Watch::Timed);
  image::Response response = compiler::compile(request).response;
  if (!request.dumpDirectory.empty()) dump(request, response);
  return response;
}

int serve() {
  while (std::optional<image::Request> request = image::receiveRequest(connection)) {
    responseOwed = true;
    image::Response response = answer(*request);
    // What one build leaves behind must not count against the next.
    response.workerExits = residentBytes() > limits::buildMemory.value() / 2;
    // The supervisor may be answering already.
    if (!responseOwed.exchange(false)) sleepForEver();
    if (!image::sendResponse(connection, response) || response.workerExits) break;
  }
  return EXIT_SUCCESS;
}

} // namespace

int runWorker() {
  if (!isSocket(connection)) {
    llvm::errs() << "weftc: error: '--worker' is for the runtime, and needs a socket as standard input\n";
    return EXIT_FAILURE;
  }
  closeFrom(3);
  exitOnHangUp();
  return compiler::superviseCompiler(reportFaultsToClient, serve, refuse);
}

} // namespace weft
