#include "host/code/system_imports.h"

#include "abi/cpu.h"
#include "base/os/loader.h"
#include "host/code/imports.h"

#include <cstring>

namespace weft::host {
namespace {

using Signed = __int128;
using Unsigned = unsigned __int128;

/// The run-time library is linked statically and exports nothing, so these have the C++ compiler call it.
template <class Integer>
Integer quotient(Integer a, Integer b) {
  return a / b;
}
template <class Integer>
Integer residue(Integer a, Integer b) {
  return a % b;
}
template <class To, class From>
To conversion(From value) {
  return static_cast<To>(value);
}
float powerOfFloat(float base, int exponent) { return __builtin_powif(base, exponent); }
double powerOfDouble(double base, int exponent) { return __builtin_powi(base, exponent); }

void* findHelper(std::string_view name) {
  const std::pair<std::string_view, void*> helpers[] = {
      {"bcmp", asImport(&std::memcmp)},
      {"__divti3", asImport(&quotient<Signed>)},
      {"__udivti3", asImport(&quotient<Unsigned>)},
      {"__modti3", asImport(&residue<Signed>)},
      {"__umodti3", asImport(&residue<Unsigned>)},
      {"__fixsfti", asImport(&conversion<Signed, float>)},
      {"__fixdfti", asImport(&conversion<Signed, double>)},
      {"__fixunssfti", asImport(&conversion<Unsigned, float>)},
      {"__fixunsdfti", asImport(&conversion<Unsigned, double>)},
      {"__floattisf", asImport(&conversion<float, Signed>)},
      {"__floattidf", asImport(&conversion<double, Signed>)},
      {"__floatuntisf", asImport(&conversion<float, Unsigned>)},
      {"__floatuntidf", asImport(&conversion<double, Unsigned>)},
      {"__powisf2", asImport(&powerOfFloat)},
      {"__powidf2", asImport(&powerOfDouble)},
  };
  for (auto [known, address] : helpers)
    if (known == name) return address;
  return nullptr;
}

} // namespace

void* findSystemImport(const std::string& name) {
  if (!name.starts_with(abi::systemImportPrefix)) return nullptr;
  std::string function = name.substr(std::strlen(abi::systemImportPrefix));
  if (void* address = findHelper(function)) return address;
  // A search of libm goes on to the C library.
  static const auto& library = *new SharedLibrary(SharedLibrary::ofSystem(libmName));
  return library.find(function.c_str());
}

} // namespace weft::host
