#include "host/code/imports.h"

#include "base/os/loader.h"
#include "host/check/checker.h"
#include "host/code/pipe_imports.h"
#include "host/code/system_imports.h"
#include "host/enqueue/enqueue_imports.h"
#include "host/launch/thread_state.h"
#include "host/printf.h"
#include "host/resources.h"
#include "image/native_target.h"
#include "runtime/objects/error.h"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace weft::host {
namespace {

/// Loaded on first use, which most programs never reach.
const SharedLibrary& sleef() {
  static const auto& library = *new SharedLibrary(SharedLibrary::ofSystem(sleefLibraryName));
  if (!library)
    throw Error(CL_BUILD_PROGRAM_FAILURE,
                std::string("the maths library ") + sleefLibraryName + " cannot be loaded");
  return library;
}

/// A set of SLEEF's entry points that agree bit for bit, with the suffix for each register size.
struct Family {
  const char* prefix;
  const char* scalar;
  const char* bits128;
  const char* bits256;
  const char* bits512;
};

Family hostFamily() {
#if defined(__aarch64__)
  return {"Sleef_finz_", "purecfma", "advsimd", "sve", "sve"};
#else
  if (hostHasFeature("avx2") && hostHasFeature("fma"))
    return {"Sleef_finz_", "purecfma", "avx2128", "avx2", "avx512f"};
  return {"Sleef_cinz_", "purec", "sse2", "avx", "avx512fnofma"};
#endif
}

/// `sin.f32.8` becomes `Sleef_finz_sinf8_u35avx2`, for one.
std::string sleefName(const std::string& name) {
  size_t firstDot = name.find('.');
  size_t lastDot = name.rfind('.');
  if (firstDot == lastDot) return {};
  std::string function = name.substr(0, firstDot);
  std::string type = name.substr(firstDot + 1, lastDot - firstDot - 1);
  std::string lanes = name.substr(lastDot + 1);
  if (type != "f32" && type != "f64") return {};

  constexpr std::array looseFunctions{"sin", "cos", "tan", "atan2", "tanh"};
  bool isLoose = std::ranges::find(looseFunctions, function) != looseFunctions.end();
  Family family = hostFamily();
  unsigned long bits = std::strtoul(lanes.c_str(), nullptr, 10) * (type == "f32" ? 32 : 64);
  const char* suffix = bits == 512   ? family.bits512
                       : bits == 256 ? family.bits256
                       : bits == 128 ? family.bits128
                                     : family.scalar;
  // One function serves every length of SVE register.
  if (std::string_view(suffix) == "sve") lanes = "x";
  return family.prefix + function + (type == "f32" ? 'f' : 'd') + lanes + (isLoose ? "_u35" : "_u10") +
         suffix;
}

} // namespace

void* resolveImport(const std::string& name) {
  if (void* address = findPipeImport(name)) return address;
  if (void* address = findCheckImport(name)) return address;
  if (void* address = findEnqueueImport(name)) return address;
  if (void* address = findSystemImport(name)) return address;
  if (name == "printf") return asImport(&printForKernel);
  if (name == "thread_memory") return asImport(&threadMemory);
  std::string symbol = sleefName(name);
  if (void* address = symbol.empty() ? nullptr : sleef().find(symbol.c_str())) return address;
  throw Error(CL_BUILD_PROGRAM_FAILURE, "the program needs '" + name + "', which this runtime does not have");
}

} // namespace weft::host
