#include "runtime/compiler_process.h"

#include "image/limits.h"
#include "runtime/error.h"
#include "runtime/sync.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

namespace weft {
namespace {

/// How long past the limit on time a worker has to give up by itself.
constexpr uint64_t graceSeconds = 2;

uint64_t patienceSeconds() { return image::limits::buildSeconds.value() + graceSeconds; }

} // namespace

CompilerProcess::CompilerProcess(std::string program)
    : program_(std::move(program)), limits_(image::limits::ofCompiler()), host_(getpid()) {
  auto check = [&](int error) {
    if (error) throw Error(CL_OUT_OF_RESOURCES, "cannot start " + program_ + ": " + std::strerror(error));
  };
  std::array<int, 2> ends{};
  check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno);
  Descriptor workersEnd(ends[1]);
  socket_ = KeptDescriptor(Descriptor(ends[0]));
  check(socket_ ? 0 : errno);
  // A stopped worker takes no more of a request than the socket holds.
  timeval patience{.tv_sec = static_cast<time_t>(patienceSeconds()), .tv_usec = 0};
  setsockopt(socket_.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  output_ = KeptDescriptor(Descriptor(memfd_create("weftc-output", MFD_CLOEXEC)));
  check(output_ ? 0 : errno);
  check(worker_.start({program_, "--worker"}, workersEnd.get(), output_.get()));
}

CompilerProcess::~CompilerProcess() {
  if (host_ == getpid()) kill();
}

bool CompilerProcess::isCurrent(const std::string& program) const {
  return program == program_ && image::limits::ofCompiler() == limits_;
}

bool CompilerProcess::isUsable() const {
  // An idle worker says nothing, so any news is of its end.
  pollfd news{.fd = socket_.get(), .events = POLLIN, .revents = 0};
  return !hasEnded_ && host_ == getpid() && socket_ && poll(&news, 1, 0) == 0;
}

void CompilerProcess::awaitResponse(uint64_t deadline) const {
  // The application may close the socket meanwhile, which wakes nobody.
  constexpr int milliseconds = 200;
  pollfd news{.fd = socket_.get(), .events = POLLIN, .revents = 0};
  while (socket_ && monotonicTime() < deadline && poll(&news, 1, milliseconds) <= 0) {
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
    std::array<char, 4096> printed;
    if (ssize_t count = pread(output_.get(), printed.data(), printed.size(), 0); count > 0)
      response->log.append(printed.data(), count);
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
  worker_.signal(SIGKILL);
  worker_.awaitEnd();
}

std::string CompilerProcess::stop(bool isLate) const {
  if (isLate || !socket_) {
    kill();
    return isLate ? "did not answer within " + image::limits::buildSeconds.describe()
                  : "was lost when the application closed its socket";
  }
  // A stopped worker would not see the socket close.
  worker_.signal(SIGCONT);
  shutdown(socket_.get(), SHUT_RDWR);
  std::optional<int> status = worker_.awaitEnd();
  if (!status) return "ended unexpectedly";
  if (WIFSIGNALED(*status))
    return "was ended by signal " + std::to_string(WTERMSIG(*status)) + " (" + strsignal(WTERMSIG(*status)) +
           ')';
  return "exited unexpectedly with status " + std::to_string(WEXITSTATUS(*status));
}

} // namespace weft
