#include "base/os/command.h"

#include "base/os/hidden_child.h"
#include "base/os/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace weft {
namespace {

constexpr int signalledStatus = 128;

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

std::vector<std::string> environmentWith(const std::map<std::string, std::string>& variables) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry; ++entry)
    if (std::string text = *entry; !variables.contains(text.substr(0, text.find('='))))
      entries.push_back(std::move(text));
  for (const auto& [name, value] : variables) entries.push_back(std::string(name).append("=").append(value));
  return entries;
}

/// Returns an `errno` value.
int spawn(pid_t& child, std::vector<std::string>& words, std::vector<std::string> environment,
          const std::string& log, const sigset_t& blocked) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!log.empty()) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                     S_IRUSR | S_IWUSR);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  }
  int error = posix_spawnp(&child, words.front().c_str(), &actions, &attributes, pointersTo(words).data(),
                           pointersTo(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return error;
}

} // namespace

CommandEnd runCommand(std::vector<std::string> words, const std::map<std::string, std::string>& variables,
                      const std::string& log) {
  keepStatusOfChildren();
  sigset_t awaited;
  sigemptyset(&awaited);
  for (int number : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP}) sigaddset(&awaited, number);
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, &awaited, &blocked);
  CommandEnd end;
  pid_t child = 0;
  int status = 0;
  int error = spawn(child, words, environmentWith(variables), log, blocked);
  while (error == 0 && waitpid(child, &status, WNOHANG) == 0) {
    // A platform's thread may take the news of the child.
    constexpr timespec patience{0, 50'000'000};
    siginfo_t signal{};
    if (int number = sigtimedwait(&awaited, &signal, &patience); number > 0 && number != SIGCHLD) {
      end.wasInterrupted = true;
      // The terminal has sent its own to the command too.
      if (signal.si_code == SI_USER) kill(child, number);
    }
  }
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot run '" + words.front() + "'");
  end.status = WIFSIGNALED(status) ? signalledStatus + WTERMSIG(status) : WEXITSTATUS(status);
  if (end.status != 0)
    end.failure = WIFSIGNALED(status) ? HiddenChild::describeEnd(status)
                                      : "exited with status " + std::to_string(end.status);
  return end;
}

} // namespace weft
