#include "base/cpu_features.h"

#include <algorithm>
#include <array>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include "base/os/machine.h"

#include <fstream>
#else
#error "Weft has no CPU detection for this architecture"
#endif

namespace weft {
namespace {

enum Register : uint8_t { Eax, Ebx, Ecx, Edx };
using Registers = std::array<unsigned, 4>;

// The register state, as bits of XCR0, that the operating system must preserve.
constexpr uint32_t avxState = 0x06;
constexpr uint32_t avx512State = 0xe6;

struct X86Feature {
  const char* name;
  uint32_t leaf;
  Register where;
  uint32_t bit;
  uint32_t state = 0;
};

constexpr uint32_t extendedLeaf = 0x80000001;
/// Stands for the second page of leaf 7.
constexpr uint32_t laterLeaf = 0x107;

// With each extension, the list has all that LLVM takes it to imply, apart from the x86-64 baseline.
constexpr X86Feature x86Features[] = {
    {"sse3", 1, Ecx, 0},
    {"ssse3", 1, Ecx, 9},
    {"fma", 1, Ecx, 12, avxState},
    {"cx16", 1, Ecx, 13},
    {"sse4.1", 1, Ecx, 19},
    {"sse4.2", 1, Ecx, 20},
    {"crc32", 1, Ecx, 20},
    {"movbe", 1, Ecx, 22},
    {"popcnt", 1, Ecx, 23},
    {"avx", 1, Ecx, 28, avxState},
    {"f16c", 1, Ecx, 29, avxState},
    {"bmi", 7, Ebx, 3},
    {"avx2", 7, Ebx, 5, avxState},
    {"bmi2", 7, Ebx, 8},
    {"avx512f", 7, Ebx, 16, avx512State},
    {"avx512dq", 7, Ebx, 17, avx512State},
    {"avx512ifma", 7, Ebx, 21, avx512State},
    {"avx512cd", 7, Ebx, 28, avx512State},
    {"avx512bw", 7, Ebx, 30, avx512State},
    {"avx512vl", 7, Ebx, 31, avx512State},
    {"avx512vbmi", 7, Ecx, 1, avx512State},
    {"avx512vbmi2", 7, Ecx, 6, avx512State},
    {"gfni", 7, Ecx, 8},
    {"avx512vnni", 7, Ecx, 11, avx512State},
    {"avx512bitalg", 7, Ecx, 12, avx512State},
    {"avx512vpopcntdq", 7, Ecx, 14, avx512State},
    {"avx512fp16", 7, Edx, 23, avx512State},
    {"avxvnni", laterLeaf, Eax, 4, avxState},
    {"sahf", extendedLeaf, Ecx, 0},
    {"lzcnt", extendedLeaf, Ecx, 5},
};

struct AArch64Feature {
  const char* name;
  /// The bits of `hardwareCapabilities` that must all be set.
  uint64_t capabilities;
};

// As above; the baseline is Armv8.0 with NEON.
constexpr AArch64Feature aarch64Features[] = {
    {"crc", 1U << 7},      {"lse", 1U << 8},        {"fullfp16", 1U << 9 | 1U << 10},
    {"rdm", 1U << 12},     {"complxnum", 1U << 14}, {"rcpc", 1U << 15},
    {"dotprod", 1U << 20}, {"fp16fml", 1U << 23},
};

/// These are used only with one of `sveLengths`.
constexpr AArch64Feature sveFeatures[] = {{"sve", 1U << 22}, {"sve2", uint64_t{1} << 33}};
constexpr uint32_t sveLengths[] = {128, 256, 512};

std::string sveLengthName(uint32_t bits) { return "sve" + std::to_string(bits); }

#if defined(__x86_64__)

constexpr std::string_view ownTriple = x86Triple;

/// Zeros for a leaf that the CPU lacks.
Registers cpuid(uint32_t leaf) {
  Registers values{};
  __get_cpuid_count(leaf == laterLeaf ? 7 : leaf, leaf == laterLeaf, &values[Eax], &values[Ebx], &values[Ecx],
                    &values[Edx]);
  return values;
}

uint32_t preservedState() {
  if (!(cpuid(1)[Ecx] & bit_OSXSAVE)) return 0;
  uint32_t state = 0;
  __asm__ volatile("xgetbv" : "=a"(state) : "c"(0) : "edx");
  return state;
}

std::vector<std::string> detectFeatures() {
  std::vector<std::string> features;
  uint32_t state = preservedState();
  // A virtual machine traps each query, so each leaf is read once.
  for (uint32_t leaf : {1U, 7U, laterLeaf, extendedLeaf}) {
    Registers values = cpuid(leaf);
    for (const X86Feature& known : x86Features)
      if (known.leaf == leaf && (values[known.where] >> known.bit & 1) && (known.state & ~state) == 0)
        features.emplace_back(known.name);
  }
  return features;
}

/// The vendor, family, model and stepping.
std::string modelSignature() { return std::to_string(cpuid(0)[Ebx]) + '.' + std::to_string(cpuid(1)[Eax]); }

#else

constexpr std::string_view ownTriple = aarch64Triple;

std::vector<std::string> detectFeatures() {
  std::vector<std::string> features;
  auto detect = [&, capabilities = hardwareCapabilities()](std::span<const AArch64Feature> list) {
    for (const AArch64Feature& known : list)
      if ((known.capabilities & ~capabilities) == 0) features.emplace_back(known.name);
  };
  detect(aarch64Features);
  if (uint32_t bits = sveRegisterBits(); std::ranges::count(sveLengths, bits) != 0) {
    detect(sveFeatures);
    features.push_back(sveLengthName(bits));
  }
  return features;
}

/// The implementer, part and revision. The first core's, since cores may differ and threads move.
std::string modelSignature() {
  std::string signature;
  std::ifstream("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1") >> signature;
  return signature;
}

#endif

} // namespace

std::string_view hostTriple() { return ownTriple; }

std::vector<std::string> detectableFeatures(std::string_view triple) {
  std::vector<std::string> features;
  if (triple == x86Triple)
    for (const X86Feature& known : x86Features) features.emplace_back(known.name);
  if (triple == aarch64Triple) {
    for (const AArch64Feature& known : aarch64Features) features.emplace_back(known.name);
    for (const AArch64Feature& known : sveFeatures) features.emplace_back(known.name);
    for (uint32_t bits : sveLengths) features.push_back(sveLengthName(bits));
  }
  return features;
}

uint32_t sveBitsIn(std::span<const std::string> features) {
  for (uint32_t bits : sveLengths)
    if (std::ranges::count(features, sveLengthName(bits)) != 0) return bits;
  return 0;
}

// The results below are never destroyed, because threads may still build programs while the process exits.

const std::vector<std::string>& hostFeatures() {
  static const auto* features = new std::vector<std::string>(detectFeatures());
  return *features;
}

bool hostHasFeature(std::string_view feature) { return std::ranges::count(hostFeatures(), feature) != 0; }

const std::string& hostFingerprint() {
  static const auto* fingerprint = [] {
    auto* text = new std::string(std::string(hostTriple()) + ' ' + modelSignature());
    for (const std::string& feature : hostFeatures()) *text += ' ' + feature;
    return text;
  }();
  return *fingerprint;
}

} // namespace weft
