#include "base/os/hidden_child.h"

#include "base/os/process.h"
#include "base/os/sync.h"
#include "base/os/threads.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

/// `clone`, by the name that sanitizers do not intercept. They would take the keeper for a fork. Android
/// lacks it, and has no keeper.
extern "C" [[gnu::weak]] int plainClone(int (*body)(void*), void* stack, int flags, void* argument,
                                        ...) asm("__clone");

namespace weft {
namespace {

/// Ample for `posix_spawn` and for the dynamic linker, which may have to bind it.
constexpr size_t keeperStackBytes = 256 << 10;

/// Valgrind ends a process that asks for a kind of `clone` which it does not know.
bool isUnderValgrind() { return environmentVariable("LD_PRELOAD").find("/vgpreload_") != std::string::npos; }

/// Through the system call, since a sanitizer would change the application's handler too.
void resetChildSignal() {
  constexpr size_t maskBytes = 8;
  const std::array<uint64_t, 4> defaultAction{};
  syscall(SYS_rt_sigaction, SIGCHLD, defaultAction.data(), nullptr, maskBytes);
}

} // namespace

/// To the C library, the keeper is the thread that made it: it has the same `errno` and other thread-local
/// storage. So that thread only sleeps while the keeper lives. The keeper may be killed at any point, and
/// therefore takes no lock and allocates nothing.
struct HiddenChild::State {
  enum Stage : uint8_t { Starting, Running, Collected, Over };

  State(std::vector<std::string> words, int input, int output)
      : arguments(std::move(words)), streams{input, output, output} {
    for (std::string& argument : arguments) pointers.push_back(argument.data());
    pointers.push_back(nullptr);
    posix_spawn_file_actions_init(&actions);
    for (int number = 0; int stream : streams) posix_spawn_file_actions_adddup2(&actions, stream, number++);

    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    // Android fails on resetting these.
    sigdelset(&signals, SIGKILL);
    sigdelset(&signals, SIGSTOP);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    // Without the first flag, Android runs the handlers of `fork`, which wait for this build.
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_USEVFORK | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }

  void reach(Stage next) {
    stage = next;
    futexWake(stage);
  }
  void await(Stage wanted) const {
    for (int32_t now = stage; now < wanted; now = stage) futexWait(stage, now);
  }

  void spawn(const posix_spawn_file_actions_t* changes) {
    error = posix_spawn(&program, pointers.front(), changes, &attributes, pointers.data(), environ);
  }

  void collect() {
    if (error) return;
    reach(Running);
    // This fails for an ordinary child, if the application ignores SIGCHLD or collects all children itself.
    if (int result = 0; TEMP_FAILURE_RETRY(waitpid(program, &result, 0)) == program) status = result;
    reach(Collected);
  }

  static int runKeeper(void* argument) {
    State& self = *static_cast<State*>(argument);
    // It must not hold the memory of an application that has gone, nor stop with its job.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, keeperName);
    setpgid(0, 0);
    resetChildSignal();
    // The keeper's descriptors are its own.
    for (int number = 0; int stream : self.streams) {
      dup2(stream, number);
      fcntl(number++, F_SETFD, 0);
    }
    closeFrom(STDERR_FILENO + 1);
    self.spawn(nullptr);
    closeFrom(0);
    self.collect();
    return 0;
  }

  /// False if the system allows no keeper. It inherits this thread's blocked signals, and debuggers do not
  /// follow it.
  [[gnu::no_sanitize("address", "thread")]] bool runUnderKeeper() {
    alignas(std::max_align_t) char stack[keeperStackBytes];
    int keeper = plainClone(runKeeper, stack + keeperStackBytes, CLONE_VM | CLONE_UNTRACED, this);
    if (keeper < 0) return false;
    // Only the C library's own signals interrupt this, and they restart it.
    syscall(SYS_wait4, keeper, nullptr, __WALL, nullptr);
    return true;
  }

  static void* runThread(void* argument) {
    std::shared_ptr<State> self = std::move(static_cast<State*>(argument)->forThread);
    if (!plainClone || isUnderValgrind() || !self->runUnderKeeper()) {
      self->spawn(&self->actions);
      self->collect();
    }
    self->reach(Over);
    return nullptr;
  }

  std::vector<std::string> arguments;
  std::array<int, 3> streams;
  std::vector<char*> pointers;
  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
  /// Keeps this alive until the thread has taken it.
  std::shared_ptr<State> forThread;

  std::atomic<int32_t> stage = Starting;
  /// As it stays if the keeper is killed at once.
  int error = ECHILD;
  pid_t program = 0;
  std::optional<int> status;
};

int HiddenChild::start(std::vector<std::string> arguments, int input, int output) {
  auto state = std::make_shared<State>(std::move(arguments), input, output);
  state->forThread = state;
  if (!startDetached(keeperName, State::runThread, state.get())) {
    state->forThread.reset();
    return EAGAIN;
  }
  state->await(State::Running);
  if (state->error) return state->error;
  state_ = std::move(state);
  return 0;
}

void HiddenChild::signal(int number) const {
  // The id of one that has gone may be another process's.
  if (state_->stage == State::Running) ::kill(state_->program, number);
}

std::optional<int> HiddenChild::awaitEnd() const {
  state_->await(State::Over);
  return state_->status;
}

void HiddenChild::kill() const { signal(SIGKILL); }

void HiddenChild::resume() const { signal(SIGCONT); }

std::string HiddenChild::describeEnd(std::optional<int> status) {
  if (!status) return "ended unexpectedly";
  if (WIFSIGNALED(*status))
    return "was ended by signal " + std::to_string(WTERMSIG(*status)) + " (" + strsignal(WTERMSIG(*status)) +
           ')';
  return "exited unexpectedly with status " + std::to_string(WEXITSTATUS(*status));
}

} // namespace weft
