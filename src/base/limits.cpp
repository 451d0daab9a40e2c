#include "base/limits.h"

#include "base/os/process.h"

#include <algorithm>
#include <charconv>
#include <string_view>

namespace weft {

uint64_t Limit::value() const {
  // As good as no limit, yet safe to scale and to add to.
  constexpr uint64_t largest = INT32_MAX;
  std::string_view text = environmentText(variable);
  uint64_t number = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::result_out_of_range) number = largest;
  return unit * (number == 0 || end != text.data() + text.size() ? byDefault : std::min(number, largest));
}

std::string Limit::describe() const {
  return "the limit of " + std::to_string(value() / unit) + ' ' + unitName + " (" + variable + ')';
}

std::string limits::ofCompiler() {
  std::string text;
  for (const Limit& limit :
       {buildSeconds, buildMemory, stack, source, tokens, nesting, instructions, variables, privateMemory})
    text += std::to_string(limit.value()) + ' ';
  return text;
}

} // namespace weft
