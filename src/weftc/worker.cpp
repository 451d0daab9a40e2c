#include "weftc/worker.h"

#include "compiler/compile.h"
#include "compiler/frontend/supervisor.h"
#include "image/limits.h"
#include "weftc/dump.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/PrettyStackTrace.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

namespace weft {
namespace {

constexpr int connection = STDIN_FILENO;

/// Whether the client is waiting for a response that has not been started.
std::atomic<bool> responseOwed = false;

/// Assertions and LLVM's account of a crash go to standard error. They are kept for the build log, and off
/// the application's terminal.
void captureOutput() {
  int file = memfd_create("weftc-stderr", 0);
  if (file < 0) return;
  dup2(file, STDOUT_FILENO);
  dup2(file, STDERR_FILENO);
  if (file > STDERR_FILENO) close(file);
}

std::string capturedText() {
  constexpr size_t limit = 16384;
  std::string text(limit, '\0');
  text.resize(std::max<ssize_t>(pread(STDERR_FILENO, text.data(), text.size(), 0), 0));
  return text;
}

/// Answers the request in hand with a failure, and ends the process.
[[noreturn]] void giveUp(image::Status status, const char* what, const char* detail) {
  // After a crash the allocator may be locked or damaged. The client then sees the socket close instead.
  alarm(2);
  if (responseOwed.exchange(false)) {
    image::Response response;
    response.status = status;
    response.log = std::string("error: ") + what + detail + "\n" + capturedText();
    response.workerExits = true;
    image::sendResponse(connection, response);
  } else {
    // The client shows what a worker printed before `captureOutput`.
    std::fprintf(stderr, "error: %s%s\n", what, detail);
  }
  _exit(EXIT_FAILURE);
}

[[noreturn]] void fail(const char* what, const char* detail) {
  giveUp(image::Status::CompilerError, what, detail);
}

void refuse(const std::string& reason) { giveUp(image::Status::ProgramError, reason.c_str(), ""); }

void reportFaultsToClient() {
  captureOutput();
  struct sigaction action{};
  action.sa_handler = [](int signal) { fail("the compiler crashed: ", strsignal(signal)); };
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP}) sigaction(signal, &action, nullptr);
  // LLVM's handlers run first, on a stack of their own. They print what was going on, and pass the signal on.
  llvm::EnablePrettyStackTrace();
  // A write past the limit on a file's size then fails like one to a full disk.
  std::signal(SIGXFSZ, SIG_IGN);

  llvm::install_fatal_error_handler([](void*, const char* why, bool) { fail("the compiler failed: ", why); });
  llvm::install_bad_alloc_error_handler(
      [](void*, const char* why, bool) { fail("the compiler ran out of memory: ", why); });
}

/// A build may run for long, and must not outlive the application that wants it.
void exitOnHangUp() {
  std::thread([] {
    pollfd watched{connection, 0, 0};
    while (poll(&watched, 1, -1) < 0)
      if (errno != EINTR) return;
    _exit(EXIT_SUCCESS);
  }).detach();
}

image::Response answer(const image::Request& request) {
  compiler::Watch watch(compiler::Watch::Timed);
  image::Response response = compiler::compile(request).response;
  if (!request.dumpDirectory.empty()) dump(request, response);
  return response;
}

int serve() {
  while (std::optional<image::Request> request = image::receiveRequest(connection)) {
    responseOwed = true;
    image::Response response = answer(*request);
    // What one build leaves behind must not count against the next.
    response.workerExits = compiler::residentBytes() > image::limits::buildMemory.value() / 2;
    // The supervisor may be answering already.
    while (!responseOwed.exchange(false)) pause();
    if (!image::sendResponse(connection, response) || response.workerExits) break;
  }
  return EXIT_SUCCESS;
}

} // namespace

int runWorker() {
  struct stat input{};
  if (fstat(connection, &input) != 0 || !S_ISSOCK(input.st_mode)) {
    llvm::errs() << "weftc: error: '--worker' is for the runtime, and needs a socket as standard input\n";
    return EXIT_FAILURE;
  }
  exitOnHangUp();
  return compiler::supervise(reportFaultsToClient, serve, refuse);
}

} // namespace weft
