// The options of clBuildProgram, clCompileProgram and clLinkProgram.
#pragma once

#include "compiler/common/hardware_options.h"
#include "image/schedule_choice.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace weft::compiler {

enum class OptionSet : uint8_t { Compile, Link };

struct BuildOptions {
  /// The value of `-cl-std=`.
  std::string standard = "CL1.2";
  /// An option named the language, so `standard` is not merely the default.
  bool namesStandard = false;
  /// Macros, include directories, warnings and floating-point rules, spelled for Clang.
  std::vector<std::string> clangArguments;
  /// Each definition like `-DNAME='c'`, with its quotes, which may have been meant for the compiler.
  std::vector<std::string> characterMacros;
  /// Other vendors' options, each of which deserves a warning.
  std::vector<std::string> ignored;
  bool createLibrary = false;
  bool optimise = true;
  bool debugInfo = false;
  bool mayFlushDenormals = false;
  /// `--fpga`: accept channels and autorun kernels, and define the FPGA compiler's macros.
  bool isForFpga = false;
  /// Every target is a GPU, so the language has only what GPUs have. No option sets this.
  bool isForGpus = false;
  /// So, and all are NVIDIA's.
  bool isForNvidia = false;
  /// They hold for this build alone.
  HardwareOptions hardware;
  /// The value of `--channel-depths=`, if given.
  std::string channelDepths;
  /// The value of `-fdebug-compilation-dir=`.
  std::string debugDirectory;
  /// As `CodeOptions::width`.
  unsigned width = 0;
  /// The value of `--schedule=`.
  image::ScheduleChoice schedule;
  /// The value of `--target=`. It holds for this build alone, so that an image can be rebuilt for any CPU.
  std::string target;

  /// The options that act after the front end, as text that is valid in either `OptionSet`.
  std::string codeOptions() const;

  /// Takes on the `codeOptions` of a part of the program, where these options leave them at their defaults.
  void inherit(const BuildOptions& part);
};

/// Whether the word after `option` is its value.
bool takesValue(llvm::StringRef option);

/// Splits `text` at white space outside quotes. A backslash protects white space, a quote or another
/// backslash, and is otherwise kept. An error names the option at fault.
llvm::Expected<BuildOptions> parseOptions(llvm::StringRef text, OptionSet set);

} // namespace weft::compiler
