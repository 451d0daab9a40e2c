// The one exception that the runtime throws on purpose.
#pragma once

#include <CL/cl.h>

#include <stdexcept>
#include <string>

namespace weft {

/// An OpenCL error code, with the cause in words where the code alone does not tell it.
class Error : public std::runtime_error {
public:
  explicit Error(cl_int code, const std::string& cause = {}) : std::runtime_error(cause), code_(code) {}
  cl_int code() const { return code_; }

private:
  cl_int code_;
};

inline void require(bool condition, cl_int code) {
  if (!condition) [[unlikely]]
    throw Error(code);
}

} // namespace weft
