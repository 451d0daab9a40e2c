#include "devices/fpga/simulation/conditions.h"

#include "base/os/process.h"
#include "base/text.h"
#include "runtime/objects/error.h"

namespace weft::fpga {

Conditions Conditions::fromEnvironment() {
  struct Setting {
    std::string_view name;
    uint32_t Conditions::* field;
    uint32_t least, most;
  };
  static constexpr Setting settings[] = {
      {"latency", &Conditions::latency, 0, 2000}, {"bandwidth", &Conditions::percent, 1, 100},
      {"banks", &Conditions::banks, 1, 1024},     {"row", &Conditions::rowBytes, 4096, 1 << 20},
      {"miss", &Conditions::miss, 0, 1000},       {"seed", &Conditions::seed, 0, UINT32_MAX}};
  Conditions conditions;
  std::string text = environmentVariable("WEFT_SIMULATOR");
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view value = takeUntil(rest, ',');
    if (value == "ideal") {
      conditions.latency = conditions.percent = conditions.miss = 0;
      continue;
    }
    std::string_view name = takeUntil(value, '=');
    const Setting* setting = std::ranges::find(settings, name, &Setting::name);
    if (setting == std::end(settings))
      throw Error(CL_BUILD_PROGRAM_FAILURE,
                  "WEFT_SIMULATOR has '" + std::string(name) +
                      "', but its settings are ideal, latency, bandwidth, banks, row, miss and seed");
    uint64_t number = leadingNumber(value);
    if (std::to_string(number) != value || number < setting->least || number > setting->most)
      throw Error(CL_BUILD_PROGRAM_FAILURE, "WEFT_SIMULATOR needs " + std::string(name) + "=N, with N from " +
                                                std::to_string(setting->least) + " to " +
                                                std::to_string(setting->most));
    conditions.*setting->field = number;
  }
  return conditions;
}

} // namespace weft::fpga
