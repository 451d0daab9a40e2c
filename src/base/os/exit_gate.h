#pragma once

namespace weft {

/// Keeps background threads out of libraries that the process's exit is taking down.
class ExitGate {
public:
  /// The exit waits for all that exist. Once it has begun, no more are valid.
  class Pass {
  public:
    Pass();
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass();
    bool isValid() const { return isValid_; }

  private:
    bool isValid_;
  };

  /// For the application's threads. If the main one has called this, the gate closes before any exit handler
  /// runs, and otherwise before those that are older than the first call.
  static void watch();
};

} // namespace weft
