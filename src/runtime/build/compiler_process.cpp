#include "runtime/build/compiler_process.h"

#include "base/limits.h"
#include "base/os/files.h"
#include "base/os/process.h"
#include "base/os/sockets.h"
#include "base/os/sync.h"
#include "runtime/objects/error.h"

#include <array>
#include <cerrno>
#include <cstring>

namespace weft {
namespace {

/// How long past the limit on time a worker has to give up by itself.
constexpr uint64_t graceSeconds = 2;

uint64_t patienceSeconds() { return limits::buildSeconds.value() + graceSeconds; }

} // namespace

CompilerProcess::CompilerProcess(std::string program)
    : program_(std::move(program)), limits_(limits::ofCompiler()), host_(processId()) {
  auto check = [&](int error) {
    if (error) throw Error(CL_OUT_OF_RESOURCES, "cannot start " + program_ + ": " + std::strerror(error));
  };
  // A stopped worker takes no more of a request than the socket holds.
  auto [ownEnd, workersEnd] = socketPair(patienceSeconds());
  check(ownEnd ? 0 : errno);
  socket_ = KeptDescriptor(std::move(ownEnd));
  check(socket_ ? 0 : errno);
  output_ = KeptDescriptor(memoryFile("weftc-output"));
  check(output_ ? 0 : errno);
  check(worker_.start({program_, "--worker"}, workersEnd.get(), output_.get()));
}

CompilerProcess::~CompilerProcess() {
  if (host_ == processId()) kill();
}

bool CompilerProcess::isCurrent(const std::string& program) const {
  return program == program_ && limits::ofCompiler() == limits_;
}

bool CompilerProcess::isUsable() const {
  // An idle worker says nothing, so any news is of its end.
  return !hasEnded_ && host_ == processId() && socket_ && !hasNews(socket_.get(), 0);
}

void CompilerProcess::awaitResponse(uint64_t deadline) const {
  // The application may close the socket meanwhile, which wakes nobody.
  constexpr int milliseconds = 200;
  while (socket_ && monotonicTime() < deadline && !hasNews(socket_.get(), milliseconds)) {
  }
}

image::Response CompilerProcess::ask(const image::Request& request) {
  uint64_t deadline = monotonicTime() + patienceSeconds() * 1'000'000'000;
  std::optional<image::Response> response;
  if (image::sendRequest(socket_.get(), request)) {
    awaitResponse(deadline);
    if (monotonicTime() < deadline) response = image::receiveResponse(socket_.get());
  }
  if (!response) {
    hasEnded_ = true;
    std::string ending = stop(/*isLate=*/monotonicTime() >= deadline);
    response.emplace().status = image::Status::CompilerError;
    response->log = "error: the compiler (" + program_ + ") " + ending + '\n';
    response->log += readStart(output_.get(), 4096);
  } else if (response->workerExits) {
    hasEnded_ = true;
    kill();
  }
  return std::move(*response);
}

void CompilerProcess::disown() {
  socket_ = {};
  output_ = {};
  host_ = 0;
}

void CompilerProcess::kill() const {
  worker_.kill();
  worker_.awaitEnd();
}

std::string CompilerProcess::stop(bool isLate) const {
  if (isLate || !socket_) {
    kill();
    return isLate ? "did not answer within " + limits::buildSeconds.describe()
                  : "was lost when the application closed its socket";
  }
  // A stopped worker would not see the socket close.
  worker_.resume();
  hangUp(socket_.get());
  return HiddenChild::describeEnd(worker_.awaitEnd());
}

} // namespace weft
