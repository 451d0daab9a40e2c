// The words and tables that the text and the page share.
#pragma once

#include "profile/profile.h"

namespace weft::profile {

/// Such as "12.3 ms", "4.56 GB", "7%" and "2 lines".
std::string duration(double seconds);
std::string withPrefix(double number, llvm::StringRef unit);
std::string percent(double share);
std::string counted(uint64_t count, llvm::StringRef noun);
/// At most so many bytes of whole characters, with `?` for those that a terminal would obey.
std::string shortened(llvm::StringRef text, size_t most);

std::string sizeOf(const abi::Extent& size, uint32_t dimensions);
double occupancyOf(const Total& launches);
std::string describeGpuCode(const Total& launches);
/// The code that ran longest.
std::string describeSchedule(const Kernel& kernel);
std::string describe(const Roofline& roofline);
/// All but its time, and its lanes if all are live.
std::string describe(const Line& line);
/// Such as "kernel 'add', <source>:3"; empty for a problem of the host's alone.
std::string whereIs(const Problem& problem);
std::string describeRun(const Profile& profile);

struct Row {
  std::string name;
  uint64_t count;
  double seconds;
  /// Sizes, and the schedule.
  std::string size;
  std::string details;
  /// Null unless it is one.
  const Kernel* kernel = nullptr;
};
/// Builds, kernels and other commands, with the longest first.
std::vector<Row> rowsOf(const Profile& profile);

} // namespace weft::profile
