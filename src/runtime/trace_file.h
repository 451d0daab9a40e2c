// The file that WEFT_TRACE names, in the JSON form of Chrome's trace events.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weft::trace {

/// Whether WEFT_TRACE was set when this was first asked.
bool isOn();

/// What a slice of the timeline says about itself.
class Label {
public:
  void add(std::string_view key, std::string_view text);
  void add(std::string_view key, uint64_t number);

  std::string name;
  const char* category = "command";

private:
  friend class Batch;

  void addKey(std::string_view key);

  std::string arguments_;
};

/// Events of this process that reach the file together.
class Batch {
public:
  /// `track` is a thread's id, or a number that no thread has. Times are those of `monotonicTime`.
  void addSlice(uint32_t track, const Label& label, uint64_t start, uint64_t end);
  void addSliceOfThisThread(const Label& label, uint64_t start, uint64_t end);
  void nameTrack(uint32_t track, std::string_view name);

  /// Requires `isOn`. The file is whole JSON before and after. A file that cannot be written is reported
  /// once, on standard error.
  void write() const;

private:
  void begin(char phase, uint32_t track, std::string_view name);

  /// Each event follows a comma.
  std::string text_;
};

} // namespace weft::trace
