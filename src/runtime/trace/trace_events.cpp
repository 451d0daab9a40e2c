#include "runtime/trace/trace_events.h"

#include "base/os/process.h"
#include "base/os/threads.h"

#include <array>
#include <bit>
#include <cerrno>
#include <utility>

namespace weft::trace {
namespace {

/// The length of the UTF-8 character that `text` starts with, or zero if it is malformed.
size_t characterLength(std::string_view text) {
  auto first = static_cast<uint8_t>(text.front());
  size_t length = std::countl_one(first);
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  uint32_t code = first & (0x7FU >> length);
  for (char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  constexpr std::array<uint32_t, 3> least{0x80, 0x800, 0x10000};
  return code >= least[length - 2] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

void appendQuoted(std::string& out, std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  out += '"';
  while (!text.empty()) {
    size_t length = characterLength(text);
    auto first = static_cast<uint8_t>(text.front());
    if (length == 0 || first < ' ' || first == '"' || first == '\\')
      out.append({'\\', 'u', '0', '0', digits[first / 16], digits[first % 16]});
    else
      out += text.substr(0, length);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  out += '"';
}

/// In integers, so as to leave the caller's floating-point flags alone, and to ignore its locale.
std::string microseconds(uint64_t nanoseconds) {
  return std::to_string(nanoseconds / 1000) + '.' + std::to_string(1000 + nanoseconds % 1000).substr(1);
}

} // namespace

void Label::addKey(std::string_view key) {
  if (!arguments_.empty()) arguments_ += ',';
  appendQuoted(arguments_, key);
  arguments_ += ':';
}

void Label::add(std::string_view key, std::string_view text) {
  addKey(key);
  appendQuoted(arguments_, text);
}

void Label::add(std::string_view key, uint64_t number) {
  addKey(key);
  arguments_ += std::to_string(number);
}

void EventList::begin(char phase, uint32_t track, std::string_view name) {
  text_.append(",\n{\"ph\":\"").append(1, phase).append(R"(","name":)");
  appendQuoted(text_, name);
  text_ += R"(,"pid":)" + std::to_string(processId()) + R"(,"tid":)" + std::to_string(track);
}

void EventList::addSlice(uint32_t track, const Label& label, uint64_t start, uint64_t end) {
  begin('X', track, label.name);
  text_.append(R"(,"cat":")").append(label.category);
  text_.append(R"(","ts":)").append(microseconds(start));
  text_.append(R"(,"dur":)").append(microseconds(end - start));
  text_.append(R"(,"args":{)").append(label.arguments_).append("}}");
}

void EventList::addSliceOfThisThread(const Label& label, uint64_t start, uint64_t end) {
  // A thread has another id after a fork.
  thread_local int named = 0;
  int thread = threadId();
  if (std::exchange(named, thread) != thread) nameTrack(thread, threadName());
  addSlice(thread, label, start, end);
}

void EventList::nameTrack(uint32_t track, std::string_view name) {
  begin('M', track, "thread_name");
  text_ += R"(,"args":{"name":)";
  appendQuoted(text_, name);
  text_ += "}}";
}

void EventList::nameProcess() {
  text_ += ",\n"
           R"({"ph":"M","name":"process_name","pid":)" +
           std::to_string(processId()) + R"(,"args":{"name":)";
  appendQuoted(text_, processName());
  text_ += "}}";
}

} // namespace weft::trace
