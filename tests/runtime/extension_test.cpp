// Each extension that a device lists is there in each version of the language.
// These tests run with WEFT_DEVICES=cpu,fpga.
#include "support/opencl_fixture.h"

#include <map>
#include <sstream>

namespace weft::test {
namespace {

/// Statements that need an extension, in a kernel with `global int* p` and `local int* q`.
std::string useOf(const std::string& extension) {
  static const std::map<std::string, std::string> uses = {
      {"cl_khr_byte_addressable_store", "*(global char*)p = 1;"},
      {"cl_khr_fp16", "*p = sqrt((half)*p);"},
      {"cl_khr_fp64", "*p = sqrt((double)*p);"},
      {"cl_khr_global_int32_base_atomics", "atom_add(p, 1);"},
      {"cl_khr_global_int32_extended_atomics", "atom_xor(p, 1);"},
      {"cl_khr_int64_base_atomics", "atom_add((global long*)p, 1L);"},
      {"cl_khr_int64_extended_atomics", "atom_xor((global long*)p, 1L);"},
      {"cl_khr_local_int32_base_atomics", "atom_add(q, 1);"},
      {"cl_khr_local_int32_extended_atomics", "atom_xor(q, 1);"},
      {"cl_khr_subgroup_ballot", "*p = sub_group_ballot(*p).x + get_sub_group_lt_mask().x;"},
      {"cl_khr_subgroup_extended_types",
       "*p = sub_group_broadcast((char2)*p, 0).y + sub_group_reduce_add((short)1);"},
      {"cl_khr_subgroup_non_uniform_vote", "*p = sub_group_elect() + sub_group_non_uniform_all(*p);"},
      {"cl_khr_subgroup_shuffle",
       "*p = sub_group_shuffle_xor(*p, get_sub_group_local_id()); sub_group_barrier(CLK_LOCAL_MEM_FENCE);"},
      {"cl_khr_subgroup_shuffle_relative", "*p = sub_group_shuffle_down(*p, 1);"},
      {"cl_khr_subgroup_non_uniform_arithmetic", "*p = sub_group_non_uniform_reduce_mul(*p);"},
      {"cl_khr_subgroup_clustered_reduce", "*p = sub_group_clustered_reduce_logical_or(*p, 2);"},
      {"cl_khr_subgroup_rotate", "*p = sub_group_rotate(*p, 1);"},
      {"cl_khr_subgroups", "*p = sub_group_reduce_add(*p);"},
      {"cl_khr_extended_bit_ops", "*p = bit_reverse(*p);"},
      {"cl_khr_integer_dot_product", "*p = dot(as_char4(*p), (char4)2) + dot_4x8packed_uu_uint(*p, 1);"},
      {"cl_khr_kernel_clock", "*p = clock_read_device() + clock_read_hilo_sub_group().x;"},
      {"cl_intel_bfloat16_conversions", "*p = intel_convert_bfloat16_as_ushort(*p);"},
      {"cl_intel_subgroups",
       "*p = intel_sub_group_shuffle(*p, 0) + intel_sub_group_block_read((global uint*)p);"},
      {"cl_intel_subgroups_char", "*p = intel_sub_group_reduce_add((char)*p);"},
      {"cl_intel_subgroups_short", "*p = intel_sub_group_block_read_us((global ushort*)p);"},
      {"cl_intel_subgroups_long", "*p = intel_sub_group_block_read_ul((global ulong*)p);"},
      {"cl_intel_subgroup_local_block_io", "*p = intel_sub_group_block_read((local uint*)q);"},
      {"cl_khr_3d_image_writes", "write_imagef(volume, (int4)0, (float4)0);"},
      {"cl_khr_depth_images", "*p = read_imagef(depth, 0, (int2)0);"},
      {"cl_altera_channels", "write_channel_altera(fifo, 1);"},
      {"cl_intel_channels", "*p = read_channel_intel(fifo);"}};
  auto use = uses.find(extension);
  return use == uses.end() ? "" : use->second;
}

std::string sourceFor(const std::string& extensions) {
  std::string source, body;
  std::istringstream names(extensions);
  for (std::string name; names >> name;) {
    source += "#ifndef " + name + "\n#error its macro is missing\n#endif\n";
    source += "#pragma OPENCL EXTENSION " + name + " : enable\n";
    body += useOf(name) + '\n';
  }
  return source + R"(
      #ifdef cl_intel_channels
      channel int fifo;
      #endif
      __attribute__((intel_reqd_sub_group_size(SIZE))) kernel void sized(void) {}
      kernel void k(global int* p, local int* q
      #ifdef __IMAGE_SUPPORT__
                    , write_only image3d_t volume, read_only image2d_depth_t depth
      #endif
      ) {)" +
         body + "}";
}

class ExtensionTest : public OpenClTest {};

constexpr std::array versions{"",
                              "-cl-std=CL1.0",
                              "-cl-std=CL1.1",
                              "-cl-std=CL1.2",
                              "-cl-std=CL2.0",
                              "-cl-std=CL3.0",
                              "-cl-std=CL3.1",
                              "-cl-std=CLC++",
                              "-cl-std=CLC++2021"};

TEST_F(ExtensionTest, EachHasItsMacroPragmaAndFunctions) {
  cl_uint count = 0;
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
  std::vector<cl_device_id> devices(count);
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr));
  for (cl_device_id each : devices) {
    device = each;
    context = create(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    bool isGpu = query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU;
    std::string source = sourceFor(query<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
    for (std::string version : versions) {
      Owned program = fromSource(source);
      EXPECT_EQ(build(program, version + (isGpu ? " -DSIZE=32" : " -DSIZE=4")), CL_SUCCESS) << version;
      EXPECT_EQ(buildLog(program), "") << version;
    }
  }
}

TEST_F(ExtensionTest, FloatAtomicsWorkInEachVersion) {
  for (std::string version : versions) {
    Owned kernel = makeKernel(R"(
        #if defined(cl_ext_float_atomics) && defined(__opencl_c_ext_fp32_global_atomic_add)
        kernel void k(global atomic_float* sum) {
          atomic_fetch_add_explicit(sum, 0.5f, memory_order_relaxed, memory_scope_device);
        }
        #endif)",
                              version + " -Werror");
    EXPECT_EQ(run<float>(kernel, {{10}}, 1), std::vector{5.F}) << version;
  }
}

} // namespace
} // namespace weft::test
