#include "devices/fpga/simulation/chip.h"

#include "runtime/objects/error.h"

namespace weft::fpga {
namespace {

[[noreturn]] void fail(const std::string& cause) {
  throw Error(CL_BUILD_PROGRAM_FAILURE,
              "cannot load the design's model: " + cause + "; build the image again on this machine");
}

} // namespace

Chip::Chip(const image::Model& model, uint32_t seed)
    : file_(host::CodeFile::inMemory(model.library)), library_(SharedLibrary::ofKernels(file_.path())),
      model_(reinterpret_cast<abi::model::Create>(symbol(abi::model::create))(seed),
             reinterpret_cast<abi::model::Destroy>(symbol(abi::model::destroy))),
      evaluate_(reinterpret_cast<abi::model::Evaluate>(symbol(abi::model::evaluate))), clock_(pin("clk")) {
  file_.noteLoaded();
}

void* Chip::symbol(const char* name) const {
  if (!library_) fail(SharedLibrary::lastError());
  void* address = library_.find(name);
  if (!address) fail(std::string("it lacks '") + name + "'");
  return address;
}

Pin Chip::pin(const std::string& name, size_t leastBytes) const {
  size_t size = 0;
  void* bytes =
      reinterpret_cast<abi::model::FindPort>(symbol(abi::model::findPort))(model_.get(), name.c_str(), &size);
  if (!bytes || size < leastBytes) fail("it lacks the port '" + name + "'");
  return Pin({static_cast<std::byte*>(bytes), size});
}

} // namespace weft::fpga
