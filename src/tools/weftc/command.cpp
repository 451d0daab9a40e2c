#include "tools/weftc/command.h"

#include "abi/cpu.h"
#include "compiler/backends/target.h"
#include "compiler/frontend/options.h"
#include "tools/weftc/tool.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace weft {

const char* const helpText = R"(Usage: weftc [options] file.cl
       weftc [options] image...
       weftc --diff before.json after.json

Compiles OpenCL C or SPIR-V to an image for clCreateProgramWithBinary, or links images.
A file named - is standard input or output.

Output:
  -o FILE                 Write to FILE (default: NAME.weft; text goes to standard output)
  -c                      Make an object, to be linked later
  -create-library         Link images into a library
  -S                      Write assembly, with source lines
  -emit-llvm              Write LLVM IR: the optimised code, or with -c the portable module
  --report[=FORMAT]       Write what became of each kernel, as text, json or html
  --run=FILE              Add to the FPGA report what a run wrote to WEFT_CHANNEL_STATS
  --emit-spirv            Write SPIR-V, by default to NAME.spv
  --remarks               Print a line for each decision; write an image only if -o is given
  --diff                  Compare two JSON reports; fail if a vectorisation or a merge was lost
  -M, -MD                 Write a make rule for the headers, instead of or besides the output.
                          -MM and -MMD do the same.
  -MF FILE, -MT NAME, -MP Where the rule goes, what it is for, and empty rules for the headers
  -MQ FILE                As -MT, with the name quoted for make

Code:
  --target=TARGET         host (default), x86-64, x86-64-v2, x86-64-v3, x86-64-v4,
                          aarch64[:CPU][:sveBITS], nvptx[:sm_NN], amdgcn[:gfxNNN[:wave64]], fpga or rtl.
                          Repeat it for one image that serves several devices. rtl gives Verilog.
  --variant=FACTS         Show, or add to the image, the code for some launches:
                          any of local=XxYxZ, global=XxYxZ, no-offset, argN=VALUE, argN=argM,
                          argN=ORDER:TYPE, distinct, stream, wide, unaligned, checked and counted,
                          separated by commas.
                          kernel=NAME limits it to one kernel, and a schedule may follow.
  --schedule=CHOICES      Overrule the cost model: any of width=N, along=DIMENSION, rows=N,
                          and [no-]flat, gathers, split, prefetch, interchange or loops;
                          on a GPU also block=N, unroll=N and registers=N
  --list-schedules        Name each kernel's schedule, and those that tuning would try
  --vectorize=auto|off|N  How many work-items share a vector: a power of two up to 64
  -cl-opt-disable         Do not optimise
  -g                      Keep source lines in the machine code

Hardware:
  --part=PART             arria10 (default), stratix10, cyclone5, ecp5-25k, ecp5-45k or ecp5-85k
  --clock=MHZ             The clock rate to schedule for (default: 240, 120 or 100, by the part)
  --bus-bits=N            The width of the bus to memory: 64, 128, 256 or 512 (default)
  --avalon                Make that bus Avalon-MM rather than AXI4
  --reorder-sums          Let floating-point sums be taken in another order
  --strict-volatile       Do not merge volatile accesses
  --simulate[=gates]      Make an image that runs the hardware, cycle by cycle, under Verilator
  --synth=PART            Write the Verilog, and report its area; for an ECP5 also its clock rate,
                          and write NAME.bit
  --synth-seed=N          Place it in another way

The compiler's passes:
  --list-passes           Name the target's passes, in order
  --print-after=NAME|all  Print the IR after those passes to standard error
  --passes=NAME,...       Run only these on OpenCL C or on LLVM IR, and write the IR

Language:
  -D NAME[=VALUE]         Define a macro
  -U NAME                 Undefine a macro
  -I DIRECTORY            Look for headers in DIRECTORY
  -cl-std=VERSION         CL1.0, CL1.1, CL1.2 (default), CL2.0, CL3.0, CL3.1, CLC++ or CLC++2021
  --fpga                  Accept Intel's FPGA dialect
  --channel-depths=MODEL  How deep its channels are: strict, default or ignore-depth
  -w, -Werror             Hide warnings, or make them errors
  -cl-...                 Any other option of clBuildProgram

  -f[no-]color-diagnostics, --help, --version

The exit status is 1 if the build fails or --diff finds a loss, and 2 if the command is wrong.
)";

namespace {

using compiler::Output;

Expected<compiler::WantedVariant> parseVariant(StringRef text) {
  compiler::WantedVariant wanted;
  for (StringRef fact : split(text, ',')) {
    if (fact.consume_front("kernel="))
      wanted.kernel = fact;
    else if (!image::parseFact(fact, wanted.variant))
      return createStringError("'--variant=" + text + "' needs general, or some of " + image::factSyntax +
                               "; kernel=NAME; and a schedule");
  }
  return wanted;
}

class Parser {
public:
  explicit Parser(ArrayRef<StringRef> arguments) : rest(arguments) {
    command.settings.colouredLog = wantsColour();
  }

  Expected<Command> run() {
    while (!rest.empty())
      if (Error error = parseWord(rest.consume_front())) return error;
    if (Error error = chooseOutput()) return error;
    if (Error error = checkPasses()) return error;
    return std::move(command);
  }

private:
  Error parseWord(StringRef word) {
    if (word == "-" || !word.starts_with("-")) {
      command.inputs.push_back(word);
      return Error::success();
    }
    if (compiler::takesValue(word)) {
      if (rest.empty()) return createStringError("'" + word + "' needs a value");
      appendOption(command.buildOptions, word);
      appendOption(command.buildOptions, rest.consume_front());
      return Error::success();
    }
    for (StringRef name : {"-o", "-MF", "-MT", "-MQ", "--target", "--variant", "--run", "--passes",
                           "--print-after", "--synth", "--synth-seed"}) {
      if (word == name && rest.empty()) return createStringError("'" + word + "' needs a value");
      if (word == name) return parseValue(name, rest.consume_front());
      if (StringRef value = word;
          value.consume_front(name) && (!name.starts_with("--") || value.consume_front("=")))
        return parseValue(name, value);
    }
    parseFlag(word);
    return Error::success();
  }

  Error parseValue(StringRef name, StringRef value) {
    compiler::Settings& settings = command.settings;
    if (name == "-o") {
      command.outputPath = value;
    } else if (name == "-MF") {
      command.dependencies.path = value;
    } else if (name == "-MT" || name == "-MQ") {
      command.dependencies.targets.push_back({value.str(), /*isVerbatim=*/name == "-MT"});
    } else if (name == "--target") {
      if (Error error = compiler::findTarget(value, /*optimise=*/true).takeError()) return error;
      if (!is_contained(settings.targets, value)) settings.targets.push_back(value.str());
    } else if (name == "--synth") {
      command.synthesises = true;
      appendOption(command.buildOptions, ("--part=" + value).str());
      return parseValue("--target", "rtl");
    } else if (name == "--synth-seed") {
      if (value.getAsInteger(10, command.placementSeed))
        return createStringError("'--synth-seed' needs a number");
    } else if (name == "--run") {
      return readInput(value).moveInto(settings.channelRun.emplace());
    } else if (name == "--passes" || name == "--print-after") {
      compiler::PassOptions& passes = settings.passes;
      if (name == "--passes" && !passes.only) passes.only.emplace();
      for (StringRef pass : split(value, ','))
        if (!pass.empty()) (name == "--passes" ? *passes.only : passes.printAfter).push_back(pass.str());
    } else {
      return parseVariant(value).moveInto(settings.variants.emplace_back());
    }
    return Error::success();
  }

  void parseFlag(StringRef word) {
    Dependencies& dependencies = command.dependencies;
    if (word == "-c")
      command.compileOnly = true;
    else if (word == "-S")
      wantsAssembly = true;
    else if (word == "-emit-llvm")
      wantsIr = true;
    else if (word == "--emit-spirv")
      wantsSpirv = true;
    else if (word == "--report" || word.starts_with("--report="))
      reportFormat = word.split('=').second;
    else if (word == "--list-schedules")
      wantsSchedules = true;
    else if (word == "--remarks")
      command.settings.wantsRemarks = true;
    else if (word == "--list-passes")
      command.action = std::max(command.action, Command::Action::ListPasses);
    else if (word == "--diff")
      command.action = std::max(command.action, Command::Action::Diff);
    else if (word == "--help" || word == "-h")
      command.action = Command::Action::Help;
    else if (word == "--version")
      command.action = Command::Action::Version;
    else if (word == "-M" || word == "-MM")
      dependencies.areWanted = dependencies.replaceOutput = true;
    else if (word == "-MD" || word == "-MMD")
      dependencies.areWanted = true;
    else if (word == "-MP")
      dependencies.hasPhonyRules = true;
    else if (is_contained({"-fcolor-diagnostics", "-fdiagnostics-color", "-fdiagnostics-color=always"}, word))
      command.settings.colouredLog = true;
    else if (word == "-fno-color-diagnostics" || word == "-fdiagnostics-color=never")
      command.settings.colouredLog = false;
    else
      appendOption(command.buildOptions, word);
  }

  Error checkPasses() {
    compiler::Settings& settings = command.settings;
    if (!settings.passes.only && settings.passes.printAfter.empty()) return Error::success();
    if (settings.passes.only) {
      if (wantsAssembly || wantsSpirv || reportFormat || settings.targets.size() > 1 ||
          settings.variants.size() > 1)
        return createStringError("'--passes' writes the IR of one target and variant, so it cannot go with "
                                 "several, or with '-S', '--emit-spirv' or '--report'");
      settings.output = Output::LlvmIr;
    }
    for (const std::string& target :
         settings.targets.empty() ? std::vector<std::string>{"host"} : settings.targets)
      if (Error error = compiler::checkPassNames(cantFail(compiler::findTarget(target, true)).pipeline(),
                                                 settings.passes))
        return error;
    return Error::success();
  }

  Error chooseOutput() {
    Output& output = command.settings.output;
    output = wantsIr ? Output::LlvmIr : wantsAssembly ? Output::Assembly : Output::Image;
    if (wantsSpirv && (output != Output::Image || reportFormat))
      return createStringError("'--emit-spirv' cannot go with '-S', '-emit-llvm' or '--report'");
    if (wantsSpirv) output = Output::Spirv;
    if (wantsSchedules && (output != Output::Image || reportFormat || command.compileOnly))
      return createStringError("'--list-schedules' is the output, so it cannot go with another");
    if (wantsSchedules) output = Output::Schedules;
    if (is_contained(command.settings.targets, "rtl") && !reportFormat && !command.compileOnly) {
      if (output != Output::Image || command.settings.targets.size() > 1)
        return createStringError("the target 'rtl' gives Verilog or a report, and goes with no other target");
      output = Output::Verilog;
    }
    if (command.synthesises && (output != Output::Verilog || command.outputPath == "-"))
      return createStringError(
          "'--synth' writes NAME.v and NAME.bit, so it cannot go with '--report', '-c' or '-o -'");
    if (!reportFormat) return Error::success();
    if (output != Output::Image || command.compileOnly)
      return createStringError("'--report' is the output, so it cannot go with '-S', '-emit-llvm' or '-c'");
    StringRef format =
        reportFormat->empty() ? sys::path::extension(command.outputPath).substr(1) : *reportFormat;
    output = format == "json"   ? Output::JsonReport
             : format == "html" ? Output::HtmlReport
                                : Output::TextReport;
    if (output == Output::TextReport && !reportFormat->empty() && format != "text")
      return createStringError("'--report=" + format + "' needs text, json or html");
    return Error::success();
  }

  ArrayRef<StringRef> rest;
  Command command;
  bool wantsAssembly = false;
  bool wantsIr = false;
  bool wantsSpirv = false;
  bool wantsSchedules = false;
  std::optional<StringRef> reportFormat;
};

} // namespace

Expected<Command> parseCommand(ArrayRef<StringRef> arguments) { return Parser(arguments).run(); }

} // namespace weft
