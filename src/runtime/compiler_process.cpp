#include "runtime/compiler_process.h"

#include "image/limits.h"
#include "runtime/error.h"
#include "runtime/sync.h"

#include <poll.h>
#include <spawn.h>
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

/// A worker has its end of the socket for as long as it lives.
bool hasHungUp(int socket) {
  pollfd news{.fd = socket, .events = 0, .revents = 0};
  return poll(&news, 1, 0) != 0;
}

/// Returns an `errno` value. The worker inherits no descriptor or signal setting, and has a process group of
/// its own so that an interrupt which the application survives does not end it.
int spawnWorker(std::string program, int socket, int output, pid_t& worker) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  std::string option = "--worker";
  std::array<char*, 3> arguments{program.data(), option.data(), nullptr};
  int error = posix_spawn(&worker, program.c_str(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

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
  check(spawnWorker(program_, workersEnd.get(), output_.get(), worker_));
}

CompilerProcess::~CompilerProcess() {
  if (host_ == getpid()) stop();
  disown();
}

bool CompilerProcess::isCurrent(const std::string& program) const {
  return program == program_ && image::limits::ofCompiler() == limits_;
}

bool CompilerProcess::isUsable() const {
  // An idle worker says nothing, so any news is of its end.
  pollfd news{.fd = socket_.get(), .events = POLLIN, .revents = 0};
  return worker_ != 0 && host_ == getpid() && socket_ && poll(&news, 1, 0) == 0;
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
    bool isLate = monotonicTime() >= deadline;
    if (isLate && socket_ && !hasHungUp(socket_.get())) kill(worker_, SIGKILL);
    std::string ending = stop();
    if (isLate) ending = "did not answer within " + image::limits::buildSeconds.describe();
    response.emplace().status = image::Status::CompilerError;
    response->log = "error: the compiler (" + program_ + ") " + ending + '\n';
    std::array<char, 4096> printed;
    if (ssize_t count = pread(output_.get(), printed.data(), printed.size(), 0); count > 0)
      response->log.append(printed.data(), count);
  } else if (response->workerExits) {
    stop();
  }
  return std::move(*response);
}

void CompilerProcess::disown() {
  socket_ = {};
  output_ = {};
  worker_ = 0;
}

std::string CompilerProcess::stop() {
  pid_t worker = std::exchange(worker_, 0);
  if (worker == 0) return {};
  int status = 0;
  if (!socket_) {
    waitpid(worker, &status, WNOHANG);
    return "was lost when the application closed its socket";
  }
  // A stopped worker would not see the socket close. The id of one that has gone may be another process's.
  if (!hasHungUp(socket_.get())) kill(worker, SIGCONT);
  shutdown(socket_.get(), SHUT_RDWR);
  // This fails in an application that ignores SIGCHLD or collects all children itself.
  if (TEMP_FAILURE_RETRY(waitpid(worker, &status, 0)) != worker) return "ended unexpectedly";
  if (WIFSIGNALED(status))
    return "was ended by signal " + std::to_string(WTERMSIG(status)) + " (" + strsignal(WTERMSIG(status)) +
           ')';
  return "exited unexpectedly with status " + std::to_string(WEXITSTATUS(status));
}

} // namespace weft
