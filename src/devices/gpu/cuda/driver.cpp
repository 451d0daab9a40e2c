#include "devices/gpu/cuda/driver.h"

#include "base/os/loader.h"
#include "runtime/objects/error.h"

namespace weft::cuda {
namespace {

constinit Driver functions;

} // namespace

bool loadDriver() {
  static const bool isLoaded = [] {
    SharedLibrary library = SharedLibrary::ofSystem("libcuda.so.1");
    if (!library) return false;
    bool hasAll = true;
    auto find = [&]<class Function>(Function& function, const char* name) {
      function = reinterpret_cast<Function>(library.find(name));
      hasAll &= function != nullptr;
    };
#define WEFT_CUDA_FIND(member, symbol, ...) find(functions.member, #symbol);
    WEFT_CUDA_FUNCTIONS(WEFT_CUDA_FIND)
#undef WEFT_CUDA_FIND
    return hasAll && functions.init(0) == success;
  }();
  return isLoaded;
}

const Driver& driver() { return functions; }

void check(Result result, const char* action, cl_int code) {
  if (result == success) return;
  const char* name = nullptr;
  const char* text = nullptr;
  functions.errorName(result, &name);
  functions.errorText(result, &text);
  throw Error(code, std::string(action) + " failed on the GPU: " + (text ? text : "unknown error") + " (" +
                        (name ? name : std::to_string(result)) + ')');
}

} // namespace weft::cuda
