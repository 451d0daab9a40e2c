#include "devices/gpu/common/module.h"

#include "runtime/objects/error.h"

namespace weft::gpu {

CodeRank rankOn(const Gpu& gpu) {
  return [&gpu](const image::NativeCode& code) { return gpu.driver().rank(gpu.card(), code); };
}

image::NativeCode obtainCode(const Gpu& gpu, const image::Image& image, const std::string& binary,
                             const CodeWanted& wanted) {
  if (const image::NativeCode* stored = findCode(image, wanted, rankOn(gpu))) return *stored;
  const Specialised rebuilt = specialise(binary, wanted);
  if (const image::NativeCode* code = findCode(rebuilt.image, wanted, rankOn(gpu))) return *code;
  for (const image::Image* each : {&rebuilt.image, &image})
    for (const image::NativeCode& code : each->natives) gpu.driver().checkAge(gpu.card(), code);
  throw Error(CL_OUT_OF_RESOURCES,
              "the image lacks code for " + wanted.target + ", and none could be built\n" + rebuilt.log);
}

Module::Module(Gpu& gpu, const image::NativeCode& code)
    : gpu_(gpu), driver_(gpu.driver()), library_(code.library), kernels_(code.kernels),
      variant_(code.variant), variableCount_(code.variableCount) {
  Gpu::Current current(gpu);
  handle_ = driver_.loadModule(library_);
}

Module::~Module() {
  gpu_.attempt([&] { driver_.unloadModule(handle_); });
}

bool Module::hasKernel(const std::string& name) const {
  return std::ranges::count(kernels_, name, &image::KernelCode::name) != 0;
}

LoadedKernel Module::kernel(const std::string& name) const {
  auto code = std::ranges::find(kernels_, name, &image::KernelCode::name);
  if (code == kernels_.end() || code->vectorDimension > 2 ||
      std::min({code->gpu.itemsPerThread, code->gpu.rowsPerThread, code->gpu.itemStride}) == 0)
    throw Error(CL_INVALID_BINARY, "the image does not describe the kernel '" + name + "'");
  Gpu::Current current(gpu_);
  LoadedKernel loaded{{*code, variant_},
                      entry(abi::entryNameOnGpu(abi::gpuEntryPrefix, name), *code),
                      {},
                      shared_from_this()};
  if (code->gpu.hasTiles()) loaded.coarse = entry(abi::entryNameOnGpu(abi::gpuCoarsePrefix, name), *code);
  if (!code->gpu.ignoresGroups)
    loaded.code.maxWorkGroupSize = attribute(loaded.plain.function, FunctionAttribute::MaxThreads);
  if (code->gpu.spreadThreads != 0) loaded.code.maxWorkGroupSize = code->maxWorkGroupSize;
  loaded.code.privateBytes = 0;
  for (FunctionHandle function : {loaded.plain.function, loaded.coarse.function})
    if (function)
      loaded.code.privateBytes =
          std::max<uint64_t>(loaded.code.privateBytes, attribute(function, FunctionAttribute::PrivateBytes));
  return loaded;
}

LoadedKernel Module::variant(const image::NativeCode& code, const std::string& name) const {
  auto other = std::make_shared<Module>(gpu_, code);
  if (other->variableCount_ != 0)
    gpu_.copy(other->variableTable(), variableTable(), other->variableCount_ * sizeof(Address));
  return other->kernel(name);
}

int Module::attribute(FunctionHandle function, FunctionAttribute which) const {
  int value = 0;
  driver_.check(driver_.functionAttribute(&value, which, function), "examining a kernel");
  return value;
}

Entry Module::entry(const std::string& symbol, const image::KernelCode& code) const {
  Entry entry;
  driver_.check(driver_.function(&entry.function, handle_, symbol.c_str()), "finding a kernel");
  int largest = std::min(attribute(entry.function, FunctionAttribute::MaxThreads),
                         static_cast<int>(code.gpu.blockSize ? code.gpu.blockSize : abi::largestChosenBlock));
  entry.bestBlock = largest;
  int mostResident = 0;
  for (int threads = largest; !code.gpu.blockSize && threads >= static_cast<int>(gpu_.card().grids.warp);
       threads /= 2) {
    int blocks = 0;
    driver_.residentBlocks(&blocks, entry.function, threads, code.localBytes);
    if (blocks * threads <= mostResident) continue;
    mostResident = blocks * threads;
    entry.bestBlock = threads;
  }
  return entry;
}

Address Module::variableTable() const {
  Gpu::Current current(gpu_);
  Address address = 0;
  size_t size = 0;
  driver_.check(driver_.variable(&address, &size, handle_, abi::gpuVariableTable),
                "finding the program's variables");
  require(size == variableCount_ * sizeof(Address), CL_INVALID_BINARY);
  return address;
}

} // namespace weft::gpu
