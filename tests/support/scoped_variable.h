#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace weft::test {

/// Sets an environment variable for as long as it lives.
class ScopedVariable {
public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* previous = std::getenv(name)) previous_ = previous;
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { previous_ ? setenv(name_, previous_->c_str(), 1) : unsetenv(name_); }

private:
  const char* name_;
  std::optional<std::string> previous_;
};

} // namespace weft::test
