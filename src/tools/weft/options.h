// What the commands' command lines share. Failures throw `std::runtime_error`.
#pragma once

#include <CL/cl.h>

#include <charconv>
#include <functional>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace weft::tool {

struct Options {
  std::map<std::string, std::function<void()>> flags;
  /// A value follows `=`, or is the next word.
  std::map<std::string, std::function<void(const std::string&)>> values;
  /// The first operand, or `--`, starts another program's command line.
  bool endAtOperand = false;

  /// Returns the operands. `command` is such as "replay".
  std::vector<std::string> parse(std::span<const std::string> words, const std::string& command) const;
};

template <class T>
auto numberInto(const std::string& name, T& number) {
  return [name, &number](const std::string& text) {
    auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || *end != '\0' || !(number >= 0))
      throw std::runtime_error("'" + name + "' needs a number that is not negative, but has '" + text + "'");
  };
}

cl_device_type deviceTypeNamed(const std::string& name);

} // namespace weft::tool
