#include "compiler/backends/gpu/register_use.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/MsgPackDocument.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// The metadata lacks it, so it comes from the comment after the kernel's descriptor.
unsigned occupancyOf(StringRef kernel, StringRef assembly) {
  StringRef rest = assembly.split((".amdhsa_kernel " + kernel + "\n").str()).second;
  unsigned waves = 0;
  to_integer(getToken(rest.split("; Occupancy:").second).first, waves);
  return waves;
}

} // namespace

void readRegisterUse(StringRef assembly, MachineStatistics& statistics) {
  msgpack::Document metadata;
  if (!metadata.fromYAML(assembly.split("\t.amdgpu_metadata\n").second.split("\t.end_amdgpu_metadata").first))
    return;
  for (msgpack::DocNode& node : metadata.getRoot().getMap(true)["amdhsa.kernels"].getArray(true)) {
    msgpack::MapDocNode& kernel = node.getMap();
    auto number = [&](StringRef key) { return static_cast<unsigned>(kernel[key].getUInt()); };
    StringRef name = kernel[".name"].getString();
    statistics[name].registers = {.vector = number(".vgpr_count"),
                                  .scalar = number(".sgpr_count"),
                                  .spilledVector = number(".vgpr_spill_count"),
                                  .spilledScalar = number(".sgpr_spill_count"),
                                  .occupancy = occupancyOf(name, assembly)};
  }
}

} // namespace weft::compiler
