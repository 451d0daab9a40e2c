// Channels, as calls of the FPGA device.
#pragma once

#include "compiler/analysis/shape_analysis.h"
#include "image/image.h"

#include <llvm/Support/Error.h>

#include <map>

namespace weft::compiler {

/// Numbers the channels of `compiler/common/fpga_dialect.h`, lists them in `code`, and turns the dialect's
/// calls into the imports of `image/abi.h`.
void lowerChannels(llvm::Module& module, image::NativeCode& code);

/// Tells the device the place of each call on a pipe, so that it can say where a kernel is blocked.
void markPipeSites(llvm::Function& kernel, image::NativeCode& code);

/// These require that calls are inlined.
bool usesChannels(const llvm::Function& kernel);
bool usesPipes(const llvm::Function& kernel);

/// Puts a barrier in each loop that all work-items run alike and that keeps using one channel. All then do
/// one iteration before any does the next, as in a pipeline.
void orderChannelCalls(const ShapeAnalysis& group);

/// Makes a loop that waits for memory to change let other kernels run.
void yieldInSpinLoops(const ShapeAnalysis& group, image::NativeCode& code);

/// Checks that no two kernels read one channel, or write it.
class ChannelEnds {
public:
  llvm::Error add(const llvm::Function& function, llvm::StringRef kernel, const image::NativeCode& code);

private:
  /// The kernel and the site, by channel and by whether it writes.
  std::map<std::pair<uint64_t, bool>, std::pair<std::string, std::string>> users;
};

} // namespace weft::compiler
