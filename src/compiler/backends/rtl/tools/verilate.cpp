#include "compiler/backends/rtl/tools/verilate.h"

#include "base/cache/cache_folder.h"
#include "base/cache/sealed_files.h"
#include "base/os/process.h"
#include "compiler/backends/rtl/tools/workshop.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Threading.h>
#include <llvm/TargetParser/Host.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

constexpr const char* glue =
#include "glue.cpp.in.inc"
    ;

Expected<std::string> build(const Verilog& design, std::vector<std::string> command) {
  constexpr StringLiteral advice =
      "simulation needs Verilator 5, make and g++. On Debian or Ubuntu, run 'apt install verilator make g++'";
  for (StringRef tool : {"make", "verilator"})
    if (Error error = findTool(tool, advice).moveInto(command.front())) return error;
  Expected<std::unique_ptr<Workshop>> workshop = Workshop::open();
  if (!workshop) return workshop.takeError();
  std::string ports = "PORT(clk)\nPORT(rst)\n";
  for (const TopPort& port : design.ports) ports += "PORT(" + port.name + ")\n";
  for (auto [name, text] :
       {std::pair<StringRef, StringRef>("design.v", design.text), {"glue.cpp", glue}, {"ports.inc", ports}})
    if (Error error = (*workshop)->write(name, text)) return error;
  command.insert(command.end(), {"-j", std::to_string(hardware_concurrency().compute_thread_count())});
  if (Error error = (*workshop)->run(command)) return error;
  return (*workshop)->read("model.so");
}

} // namespace

Expected<image::Model> verilate(const Verilog& design, HardwareOptions::Simulation simulation) {
  bool optimises = environmentVariable("WEFT_SIMULATOR_OPTIMISE") != "0";
  // clang-format off
  std::vector<std::string> command{
      "verilator", "--cc", "--exe", "--build", "--Mdir", ".", "-o", "model.so", "--top-module", topModule.str(),
      "-Wno-fatal", "-Wno-lint", "--no-timing", "--x-initial", "unique", "--x-assign", "fast",
      // Operations on the bus's words stay calls, and each file is worth its headers: both save building time.
      "--expand-limit", "4", "--output-split", optimises ? "200000" : "0", "--output-split-cfuncs", "1000",
      "-CFLAGS", "-std=c++17 -w -fPIC -fvisibility=hidden -ffp-contract=off",
      "-LDFLAGS", "-shared -s -static-libstdc++ -Wl,--exclude-libs,ALL",
      "-MAKEFLAGS", std::string("OPT_GLOBAL=-O0 OPT_SLOW=-O0 OPT_FAST=") + (optimises ? "-O1" : "-O0"),
      "design.v", "glue.cpp"};
  // clang-format on
  if (simulation == HardwareOptions::Fast) command.emplace_back("-DWEFT_NATIVE_FLOATS");
  image::Model model = design.model;
  std::string name =
      hashOfParts({model.hash.hex(), glue, llvm::join(command, " "), sys::getProcessTriple()}).hex();
  std::string folder = cacheFolder();
  if (std::optional<std::string> cached = folder.empty() ? std::nullopt : readSealed(folder, name)) {
    model.library = std::move(*cached);
    return model;
  }
  if (Error error = build(design, command).moveInto(model.library)) return error;
  if (!folder.empty()) writeSealed(folder, name, model.library);
  return model;
}

} // namespace weft::compiler::rtl
