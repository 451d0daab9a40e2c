// What a command line of `weftc` asks for.
#pragma once

#include "compiler/compile.h"
#include "tools/weftc/make_rule.h"

#include <llvm/Support/Error.h>

namespace weft {

/// A rule for make or Ninja that names the files which a build read.
struct Dependencies {
  bool areWanted = false;
  /// The rule is the only output.
  bool replaceOutput = false;
  /// Each header gets an empty rule too, so that deleting one is no error.
  bool hasPhonyRules = false;
  std::string path;
  std::vector<RuleTarget> targets;
};

struct Command {
  enum class Action : uint8_t { Build, Diff, ListPasses, Help, Version };

  Action action = Action::Build;
  std::vector<llvm::StringRef> inputs;
  std::string outputPath;
  /// Whatever is not the command line's own, quoted for the parser of build options.
  std::string buildOptions;
  compiler::Settings settings;
  Dependencies dependencies;
  bool compileOnly = false;
  /// The Verilog goes on through the open tools.
  bool synthesises = false;
  unsigned placementSeed = 1;
};

extern const char* const helpText;

llvm::Expected<Command> parseCommand(llvm::ArrayRef<llvm::StringRef> arguments);

} // namespace weft
