#include "image/schedule_choice.h"

#include "abi/gpu.h"
#include "base/text.h"

#include <bit>

namespace weft::image {
namespace {

constexpr std::array<std::pair<std::string_view, Switch ScheduleChoice::*>, 6> switches{
    {{"flat", &ScheduleChoice::flat},
     {"gathers", &ScheduleChoice::gathers},
     {"split", &ScheduleChoice::split},
     {"prefetch", &ScheduleChoice::prefetch},
     {"interchange", &ScheduleChoice::interchange},
     {"loops", &ScheduleChoice::loops}}};

} // namespace

std::string describe(const ScheduleChoice& choice) {
  std::string text;
  if (choice.width) text += ",width=" + std::to_string(choice.width);
  if (choice.along) text += ",along=" + std::to_string(choice.along - 1);
  if (choice.rows) text += ",rows=" + std::to_string(choice.rows);
  if (choice.block) text += ",block=" + std::to_string(choice.block);
  if (choice.unroll) text += ",unroll=" + std::to_string(choice.unroll);
  if (choice.registers) text += ",registers=" + std::to_string(choice.registers);
  for (auto [name, member] : switches)
    if (choice.*member != Switch::Open) text.append(choice.*member == Switch::On ? "," : ",no-").append(name);
  return text.empty() ? text : text.substr(1);
}

bool parseChoice(std::string_view word, ScheduleChoice& choice) {
  bool isOff = word.starts_with("no-");
  for (auto [name, member] : switches) {
    if (word.substr(isOff ? 3 : 0) != name) continue;
    choice.*member = switched(!isOff);
    return true;
  }
  std::string_view name = takeUntil(word, '=');
  std::optional<uint32_t> number = wholeNumber<uint32_t>(word);
  if (!number) return false;
  if (name == "width" && std::has_single_bit(*number) && *number <= abi::maxLanes)
    choice.width = *number;
  else if (name == "along" && *number < 3)
    choice.along = *number + 1;
  else if (name == "rows" && std::has_single_bit(*number) && *number <= mostJammedRows)
    choice.rows = *number;
  else if (name == "block" && std::has_single_bit(*number) && *number <= abi::maxGpuGroupSize)
    choice.block = *number;
  else if (name == "unroll" && std::has_single_bit(*number) && *number <= mostUnrolledTurns)
    choice.unroll = *number;
  else if (name == "registers" && *number >= fewestRegisters && *number <= mostRegisters)
    choice.registers = *number;
  else
    return false;
  return true;
}

} // namespace weft::image
