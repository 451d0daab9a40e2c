#include "image/spirv_support.h"

#include <spirv/unified1/spirv.hpp11>

namespace weft::image {

SpirvSupport spirvSupportOf(const abi::OptionalParts& parts) {
  SpirvSupport support{{"OpenCL.std"},
                       {"SPV_EXT_shader_atomic_float16_add", "SPV_EXT_shader_atomic_float_add",
                        "SPV_EXT_shader_atomic_float_min_max", "SPV_INTEL_bfloat16_conversion",
                        "SPV_INTEL_subgroups", "SPV_KHR_bit_instructions", "SPV_KHR_integer_dot_product",
                        "SPV_KHR_linkonce_odr", "SPV_KHR_no_integer_wrap_decoration", "SPV_KHR_shader_clock",
                        "SPV_KHR_subgroup_rotate"},
                       {}};
  auto add = [&](std::initializer_list<spv::Capability> list) {
    for (spv::Capability capability : list) support.capabilities.push_back(static_cast<uint32_t>(capability));
  };
  using enum spv::Capability;
  add({Addresses,
       Float16Buffer,
       Float16,
       Float64,
       Int8,
       Int16,
       Int64,
       Int64Atomics,
       Kernel,
       Linkage,
       Vector16,
       GenericPointer,
       Groups,
       SubgroupDispatch,
       GroupNonUniform,
       GroupNonUniformVote,
       GroupNonUniformArithmetic,
       GroupNonUniformBallot,
       GroupNonUniformShuffle,
       GroupNonUniformShuffleRelative,
       GroupNonUniformClustered,
       GroupNonUniformRotateKHR,
       BitInstructions,
       DotProduct,
       DotProductInput4x8Bit,
       DotProductInput4x8BitPacked,
       ShaderClockKHR,
       AtomicFloat16AddEXT,
       AtomicFloat32AddEXT,
       AtomicFloat64AddEXT,
       AtomicFloat16MinMaxEXT,
       AtomicFloat32MinMaxEXT,
       AtomicFloat64MinMaxEXT,
       SubgroupShuffleINTEL,
       SubgroupBufferBlockIOINTEL});
  // BFloat16ConversionINTEL, which Debian 12's headers lack.
  support.capabilities.push_back(6115);
  if (parts.images)
    add({ImageBasic, Image1D, ImageBuffer, ImageReadWrite, LiteralSampler, Sampled1D, SampledBuffer,
         SubgroupImageBlockIOINTEL});
  if (parts.pipes) add({Pipes});
  if (parts.deviceEnqueue) add({DeviceEnqueue});
  return support;
}

} // namespace weft::image
