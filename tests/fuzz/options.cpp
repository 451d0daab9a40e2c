// Reads the input as the options of a build and of a link.
#include "compiler/frontend/options.h"

#include "fuzz/mutate.h"

namespace weft::fuzz {
namespace {

using namespace compiler;

void exercise(llvm::StringRef text, OptionSet set) {
  llvm::Expected<BuildOptions> options = parseOptions(text, set);
  if (!options)
    return expect(llvm::toString(options.takeError()).starts_with('\''), "an error names its option");

  // An image keeps these, and a later build reads them again.
  std::string kept = options->codeOptions();
  for (OptionSet later : {OptionSet::Compile, OptionSet::Link}) {
    llvm::Expected<BuildOptions> again = parseOptions(kept, later);
    expect(static_cast<bool>(again), "an image's options are valid in either set");
    BuildOptions whole;
    whole.inherit(*again);
    expect(whole.codeOptions() == kept, "an image's options survive a round trip");
  }
}

} // namespace
} // namespace weft::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace weft::fuzz;
  for (OptionSet set : {OptionSet::Compile, OptionSet::Link}) exercise(textOf(data, size), set);
  return 0;
}
