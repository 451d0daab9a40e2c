// Runs a user's command in the foreground.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace weft {

struct CommandEnd {
  /// As a shell gives it: 128 and the number of a signal that has ended the command.
  int status = 0;
  /// Such as "exited with status 3"; empty after a success.
  std::string failure;
  bool wasInterrupted = false;
};

/// Looks for the program on PATH, and throws `std::system_error` if it cannot start. Meanwhile an interrupt
/// from the terminal ends only the command, and a request to terminate is passed on to it. With a `log`, both
/// its outputs go to that file, and it has no input.
CommandEnd runCommand(std::vector<std::string> words,
                      const std::map<std::string, std::string>& variables = {}, const std::string& log = {});

} // namespace weft
