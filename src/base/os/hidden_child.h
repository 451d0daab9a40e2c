#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace weft {

/// The name of a keeper, and of its thread.
constexpr const char* keeperName = "weft-keeper";

/// A program that runs where the application's `wait` does not see it, and whose end raises no SIGCHLD.
///
/// Linux hides only a child that has no exit signal, and `exec` gives it one. An orphan would come back to an
/// application that is PID 1 or a subreaper, and stay a zombie under an init that collects none. So the
/// program is the child of a *keeper*: a hidden child that shares this process's memory and only waits. A
/// thread waits for the keeper in turn. Where there can be no keeper, as under Valgrind or QEMU, the program
/// is an ordinary child of that thread.
class HiddenChild {
public:
  /// `input` becomes the program's standard input, and `output` its other two streams. It inherits no signal
  /// setting and, under a keeper, no other descriptor. It has a process group of its own, so that an
  /// interrupt which the application survives does not end it. Returns an `errno` value.
  int start(std::vector<std::string> arguments, int input, int output);

  // These require that it has started.

  /// Both do nothing once the program has ended.
  void kill() const;
  void resume() const;
  /// Returns when no process is left, with the status as from `waitpid` if that is known. Any thread may call
  /// it.
  std::optional<int> awaitEnd() const;

  /// Such as "was ended by signal 9 (Killed)".
  static std::string describeEnd(std::optional<int> status);

private:
  void signal(int number) const;

  struct State;

  std::shared_ptr<State> state_;
};

} // namespace weft
