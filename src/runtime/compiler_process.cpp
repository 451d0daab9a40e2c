#include "runtime/compiler_process.h"

#include "runtime/error.h"

#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

namespace weft {
namespace {

ino_t inodeOf(const Descriptor& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 ? status.st_ino : 0;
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

CompilerProcess::CompilerProcess(std::string program) : program_(std::move(program)), host_(getpid()) {
  auto check = [&](int error) {
    if (error) throw Error(CL_OUT_OF_RESOURCES, "cannot start " + program_ + ": " + std::strerror(error));
  };
  std::array<int, 2> ends{};
  check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? 0 : errno);
  socket_ = Descriptor(ends[0]);
  Descriptor workersEnd(ends[1]);
  socketInode_ = inodeOf(socket_);
  output_ = Descriptor(memfd_create("weftc-output", MFD_CLOEXEC));
  check(output_ ? 0 : errno);
  check(spawnWorker(program_, workersEnd.get(), output_.get(), worker_));
}

CompilerProcess::~CompilerProcess() {
  if (host_ == getpid()) stop();
  disown();
}

bool CompilerProcess::ownsSocket() const { return socket_ && inodeOf(socket_) == socketInode_; }

bool CompilerProcess::isUsable() const {
  // An idle worker says nothing, so any news is of its end.
  pollfd news{.fd = socket_.get(), .events = POLLIN, .revents = 0};
  return worker_ != 0 && host_ == getpid() && ownsSocket() && poll(&news, 1, 0) == 0;
}

image::Response CompilerProcess::ask(const image::Request& request) {
  std::optional<image::Response> response;
  if (image::sendRequest(socket_.get(), request)) response = image::receiveResponse(socket_.get());
  if (!response) {
    response.emplace().status = image::Status::CompilerError;
    response->log = "error: the compiler (" + program_ + ") " + stop() + '\n';
    std::array<char, 4096> printed;
    if (ssize_t count = pread(output_.get(), printed.data(), printed.size(), 0); count > 0)
      response->log.append(printed.data(), count);
  } else if (response->workerExits) {
    stop();
  }
  return std::move(*response);
}

void CompilerProcess::disown() {
  if (!ownsSocket()) {
    // The application has closed them, and the numbers may be in use for its own files.
    socket_.leak();
    output_.leak();
  }
  socket_ = Descriptor();
  output_ = Descriptor();
  worker_ = 0;
}

std::string CompilerProcess::stop() {
  pid_t worker = std::exchange(worker_, 0);
  if (worker == 0) return {};
  bool hungUp = ownsSocket() && shutdown(socket_.get(), SHUT_RDWR) == 0;
  int status = 0;
  // This fails in an application that ignores SIGCHLD or collects all children itself.
  if (TEMP_FAILURE_RETRY(waitpid(worker, &status, hungUp ? 0 : WNOHANG)) != worker)
    return "ended unexpectedly";
  if (WIFSIGNALED(status))
    return "was ended by signal " + std::to_string(WTERMSIG(status)) + " (" + strsignal(WTERMSIG(status)) +
           ')';
  return "exited unexpectedly with status " + std::to_string(WEXITSTATUS(status));
}

} // namespace weft
