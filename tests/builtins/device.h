// Runs the tests' kernels, which all take a buffer to write and a buffer to read.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace weft::test {

struct Range {
  std::vector<size_t> global;
  std::vector<size_t> local = {};
  std::vector<size_t> offset = {};
};

/// An OpenCL C 3.0 program, with `half` enabled. Any failure is an exception.
class DeviceProgram {
public:
  explicit DeviceProgram(const std::string& source);
  ~DeviceProgram();

  /// The kernel sees what `out` holds beforehand.
  template <typename Out, typename In = int>
  void run(const std::string& kernel, const Range& range, std::vector<Out>& out,
           const std::vector<In>& in = {In{}}) {
    runOnBytes(kernel, range, std::as_writable_bytes(std::span(out)), std::as_bytes(std::span(in)));
  }

private:
  void runOnBytes(const std::string& kernel, const Range& range, std::span<std::byte> out,
                  std::span<const std::byte> in);

  struct State;
  std::unique_ptr<State> state;
};

} // namespace weft::test
