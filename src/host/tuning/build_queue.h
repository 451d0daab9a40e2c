// The process's builds of variants that nothing waits for.
#pragma once

#include <cstdint>
#include <memory>

namespace weft::host {

class BackgroundBuild {
public:
  virtual ~BackgroundBuild() = default;
  /// The queue takes the highest first. Any thread may ask.
  virtual uint64_t priority() const = 0;
  virtual void run() = 0;
};

/// Without a thread the build never runs.
void queueBuild(std::unique_ptr<BackgroundBuild> build);

} // namespace weft::host
