// The whole compiler as one function, behind both the command line and the worker.
#pragma once

#include "compiler/backends/rtl/verilog/print_system.h"
#include "compiler/pipeline/pipeline.h"
#include "compiler/report/decisions.h"
#include "image/protocol.h"

namespace weft::compiler {

enum class Output : uint8_t {
  Image,
  /// For an executable, what the back end is given; otherwise the portable module.
  LlvmIr,
  /// The portable module.
  Spirv,
  /// Only an executable has any.
  Schedules,
  Assembly,
  /// Only an executable has one.
  Verilog,
  TextReport,
  JsonReport,
  HtmlReport,
  /// A CPU's object file with line tables. The decisions have all of a report that the back end does not add.
  ExplainedObject,
};

struct WantedVariant {
  image::Variant variant;
  /// Empty for all.
  std::string kernel;

  bool operator==(const WantedVariant&) const = default;
};

/// What the command line can choose beyond a request. The defaults are the worker's.
struct Settings {
  /// The source's name in diagnostics. Quoted includes are looked for beside it.
  std::string sourceName = "<source>";
  /// An image gets native code for each. If there are none, the request chooses.
  std::vector<std::string> targets;
  /// Code for these is what is shown, or in an image comes besides the general code.
  std::vector<WantedVariant> variants;
  bool wantsRemarks = false;
  /// For the FPGA report: the text that a run left in the file of WEFT_CHANNEL_STATS.
  std::optional<std::string> channelRun;
  Output output = Output::Image;
  bool colouredLog = false;
  /// With `only`, the output is the IR that those passes leave.
  PassOptions passes;
  /// The source is LLVM IR, as text or bitcode.
  bool sourceIsIr = false;
};

struct Compilation {
  /// Has an image only for `Output::Image`.
  image::Response response;
  /// Any other output.
  std::string text;
  Decisions decisions;
  /// For `Output::Verilog`, and for an image that simulates.
  std::optional<rtl::Verilog> verilog;
};

/// Not for two threads at once. A fault in the compiler itself goes to LLVM's fatal error handler.
Compilation compile(const image::Request& request, const Settings& settings = {});

} // namespace weft::compiler
