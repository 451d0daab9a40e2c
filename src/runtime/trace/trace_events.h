// The timeline's events, in the JSON form that Chrome's tracing reads.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weft::trace {

/// What a slice of the timeline says about itself.
class Label {
public:
  void add(std::string_view key, std::string_view text);
  void add(std::string_view key, uint64_t number);

  std::string name;
  const char* category = "command";

private:
  friend class EventList;

  void addKey(std::string_view key);

  std::string arguments_;
};

/// Events of this process that reach the file together.
class EventList {
public:
  /// `track` is a thread's id, or a number that no thread has. Times are those of `monotonicTime`.
  void addSlice(uint32_t track, const Label& label, uint64_t start, uint64_t end);
  void addSliceOfThisThread(const Label& label, uint64_t start, uint64_t end);
  void nameTrack(uint32_t track, std::string_view name);
  void nameProcess();

  /// Each event follows a comma.
  const std::string& text() const { return text_; }

private:
  void begin(char phase, uint32_t track, std::string_view name);

  std::string text_;
};

} // namespace weft::trace
