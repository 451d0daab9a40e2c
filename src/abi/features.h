// What the language offers. The device advertises exactly what the front end enables.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace weft::abi {

/// The parts of the language that some devices lack.
struct OptionalParts {
  bool images = false;
  bool pipes = false;
  /// Atomic operations that the host and other devices see while a kernel runs.
  bool systemAtomics = false;
  bool deviceEnqueue = false;
  /// A sub-group may wait for any other of its work-group.
  bool independentSubGroups = false;
  /// Sub-groups of 8 and 16, which programs such as CLBlast take for granted once they see Intel's
  /// extensions.
  bool narrowSubGroups = false;
};

constexpr OptionalParts partsOnCpus{
    .images = true, .pipes = true, .systemAtomics = true, .deviceEnqueue = true, .narrowSubGroups = true};
constexpr OptionalParts partsOnFpgas{
    .images = true, .pipes = true, .systemAtomics = true, .narrowSubGroups = true};
constexpr OptionalParts partsOnGpus{.images = true, .independentSubGroups = true};

struct Feature {
  std::string_view name;
  /// Packed as a `cl_version`.
  uint32_t version;
  /// Null if every device has the feature.
  bool OptionalParts::* needs = nullptr;

  constexpr bool isAmong(const OptionalParts& parts) const { return !needs || parts.*needs; }
};

constexpr uint32_t makeVersion(uint32_t major, uint32_t minor, uint32_t patch = 0) {
  return major << 22 | minor << 12 | patch;
}

/// The extensions that OpenCL C sees, each as a macro.
inline constexpr std::array extensions{
    Feature{"cl_ext_float_atomics", makeVersion(1, 0)},
    Feature{"cl_intel_bfloat16_conversions", makeVersion(1, 0)},
    Feature{"cl_intel_required_subgroup_size", makeVersion(1, 0)},
    Feature{"cl_intel_subgroup_local_block_io", makeVersion(1, 0), &OptionalParts::narrowSubGroups},
    Feature{"cl_intel_subgroups", makeVersion(1, 0), &OptionalParts::narrowSubGroups},
    Feature{"cl_intel_subgroups_char", makeVersion(1, 0), &OptionalParts::narrowSubGroups},
    Feature{"cl_intel_subgroups_long", makeVersion(1, 0), &OptionalParts::narrowSubGroups},
    Feature{"cl_intel_subgroups_short", makeVersion(1, 0), &OptionalParts::narrowSubGroups},
    Feature{"cl_khr_3d_image_writes", makeVersion(1, 0), &OptionalParts::images},
    Feature{"cl_khr_byte_addressable_store", makeVersion(1, 0)},
    Feature{"cl_khr_depth_images", makeVersion(1, 0), &OptionalParts::images},
    Feature{"cl_khr_extended_bit_ops", makeVersion(1, 0)},
    Feature{"cl_khr_fp16", makeVersion(1, 0)},
    Feature{"cl_khr_fp64", makeVersion(1, 0)},
    Feature{"cl_khr_global_int32_base_atomics", makeVersion(1, 0)},
    Feature{"cl_khr_global_int32_extended_atomics", makeVersion(1, 0)},
    Feature{"cl_khr_image2d_from_buffer", makeVersion(1, 0), &OptionalParts::images},
    Feature{"cl_khr_int64_base_atomics", makeVersion(1, 0)},
    Feature{"cl_khr_int64_extended_atomics", makeVersion(1, 0)},
    Feature{"cl_khr_integer_dot_product", makeVersion(2, 0)},
    Feature{"cl_khr_kernel_clock", makeVersion(1, 0)},
    Feature{"cl_khr_local_int32_base_atomics", makeVersion(1, 0)},
    Feature{"cl_khr_local_int32_extended_atomics", makeVersion(1, 0)},
    Feature{"cl_khr_subgroup_ballot", makeVersion(1, 0)},
    Feature{"cl_khr_subgroup_clustered_reduce", makeVersion(1, 0)},
    Feature{"cl_khr_subgroup_extended_types", makeVersion(1, 0)},
    Feature{"cl_khr_subgroup_non_uniform_arithmetic", makeVersion(1, 0)},
    Feature{"cl_khr_subgroup_non_uniform_vote", makeVersion(1, 0)},
    Feature{"cl_khr_subgroup_rotate", makeVersion(1, 0)},
    Feature{"cl_khr_subgroup_shuffle", makeVersion(1, 0)},
    Feature{"cl_khr_subgroup_shuffle_relative", makeVersion(1, 0)},
    Feature{"cl_khr_subgroups", makeVersion(1, 0), &OptionalParts::independentSubGroups},
};

/// Those that add nothing to OpenCL C. Sources test for them and enable them all the same.
inline constexpr std::array runtimeExtensions{
    Feature{"cl_khr_icd", makeVersion(1, 0)},
    Feature{"cl_ext_buffer_device_address", makeVersion(1, 0, 2)},
    Feature{"cl_ext_cxx_for_opencl", makeVersion(1, 0)},
    Feature{"cl_intel_unified_shared_memory", makeVersion(1, 1)},
    Feature{"cl_khr_command_buffer", makeVersion(0, 9, 8)},
    Feature{"cl_khr_command_buffer_mutable_dispatch", makeVersion(0, 9, 5)},
    Feature{"cl_khr_create_command_queue", makeVersion(1, 0)},
    Feature{"cl_khr_device_uuid", makeVersion(1, 0)},
    Feature{"cl_khr_suggested_local_work_size", makeVersion(1, 0)},
};

/// The same, for those that need a translator of SPIR-V.
inline constexpr std::array spirvExtensions{
    Feature{"cl_intel_devicelib_assert", makeVersion(1, 0)},
    Feature{"cl_intel_spirv_subgroups", makeVersion(1, 0), &OptionalParts::narrowSubGroups},
    Feature{"cl_khr_il_program", makeVersion(1, 0)},
    Feature{"cl_khr_spirv_linkonce_odr", makeVersion(1, 0)},
    Feature{"cl_khr_spirv_no_integer_wrap_decoration", makeVersion(1, 0)},
    Feature{"cl_khr_spirv_queries", makeVersion(1, 0)},
};

/// Those that NVIDIA's cards have besides. Programs take them as leave to write PTX.
inline constexpr std::array nvidiaExtensions{
    Feature{"cl_nv_device_attribute_query", makeVersion(1, 0)},
    Feature{"cl_nv_pragma_unroll", makeVersion(1, 0)},
};

/// The optional features of OpenCL C 3.0.
inline constexpr std::array languageFeatures{
    Feature{"__opencl_c_3d_image_writes", makeVersion(3, 0), &OptionalParts::images},
    Feature{"__opencl_c_atomic_order_acq_rel", makeVersion(3, 0)},
    Feature{"__opencl_c_atomic_order_seq_cst", makeVersion(3, 0)},
    Feature{"__opencl_c_atomic_scope_all_devices", makeVersion(3, 0), &OptionalParts::systemAtomics},
    Feature{"__opencl_c_atomic_scope_device", makeVersion(3, 0)},
    Feature{"__opencl_c_device_enqueue", makeVersion(3, 0), &OptionalParts::deviceEnqueue},
    Feature{"__opencl_c_ext_fp16_global_atomic_add", makeVersion(1, 0)},
    Feature{"__opencl_c_ext_fp16_global_atomic_load_store", makeVersion(1, 0)},
    Feature{"__opencl_c_ext_fp16_global_atomic_min_max", makeVersion(1, 0)},
    Feature{"__opencl_c_ext_fp16_local_atomic_add", makeVersion(1, 0)},
    Feature{"__opencl_c_ext_fp16_local_atomic_load_store", makeVersion(1, 0)},
    Feature{"__opencl_c_ext_fp16_local_atomic_min_max", makeVersion(1, 0)},
    Feature{"__opencl_c_ext_fp32_global_atomic_add", makeVersion(1, 0)},
    Feature{"__opencl_c_ext_fp32_global_atomic_min_max", makeVersion(1, 0)},
    Feature{"__opencl_c_ext_fp32_local_atomic_add", makeVersion(1, 0)},
    Feature{"__opencl_c_ext_fp32_local_atomic_min_max", makeVersion(1, 0)},
    Feature{"__opencl_c_ext_fp64_global_atomic_add", makeVersion(1, 0)},
    Feature{"__opencl_c_ext_fp64_global_atomic_min_max", makeVersion(1, 0)},
    Feature{"__opencl_c_ext_fp64_local_atomic_add", makeVersion(1, 0)},
    Feature{"__opencl_c_ext_fp64_local_atomic_min_max", makeVersion(1, 0)},
    Feature{"__opencl_c_fp64", makeVersion(3, 0)},
    Feature{"__opencl_c_generic_address_space", makeVersion(3, 0)},
    Feature{"__opencl_c_images", makeVersion(3, 0), &OptionalParts::images},
    Feature{"__opencl_c_int64", makeVersion(3, 0)},
    Feature{"__opencl_c_integer_dot_product_input_4x8bit", makeVersion(3, 0)},
    Feature{"__opencl_c_integer_dot_product_input_4x8bit_packed", makeVersion(3, 0)},
    Feature{"__opencl_c_kernel_clock_scope_device", makeVersion(3, 0)},
    Feature{"__opencl_c_kernel_clock_scope_sub_group", makeVersion(3, 0)},
    Feature{"__opencl_c_kernel_clock_scope_work_group", makeVersion(3, 0)},
    Feature{"__opencl_c_pipes", makeVersion(3, 0), &OptionalParts::pipes},
    Feature{"__opencl_c_program_scope_global_variables", makeVersion(3, 0)},
    Feature{"__opencl_c_read_write_images", makeVersion(3, 0), &OptionalParts::images},
    Feature{"__opencl_c_subgroups", makeVersion(3, 0)},
    Feature{"__opencl_c_work_group_collective_functions", makeVersion(3, 0)},
};

} // namespace weft::abi
