#include "support/opencl_fixture.h"

#include <sys/mman.h>

#include <cmath>
#include <cstring>
#include <numeric>

namespace weft::test {
namespace {

using Triple = std::array<size_t, 3>;
using Colour = std::array<float, 4>;
using Bytes = std::vector<uint8_t>;

constexpr Triple corner{0, 0, 0};
constexpr cl_image_format oneByte{CL_R, CL_UNSIGNED_INT8};
constexpr cl_image_format oneFloat{CL_R, CL_FLOAT};

cl_image_desc plane(size_t width, size_t height, size_t rowPitch = 0, cl_mem parent = nullptr) {
  return {CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, rowPitch, 0, 0, 0, {parent}};
}

Bytes counting(size_t size) {
  Bytes bytes(size);
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}

class ImageTest : public OpenClTest {
protected:
  Owned<cl_mem> makeImage(const cl_image_format& format, const cl_image_desc& shape, void* contents = nullptr,
                          cl_mem_flags flags = 0) const {
    if (contents && !(flags & CL_MEM_USE_HOST_PTR)) flags |= CL_MEM_COPY_HOST_PTR;
    return create(clCreateImage, context, flags, &format, &shape, contents);
  }

  Bytes readBack(cl_mem image, const Triple& size) const {
    Bytes bytes(size[0] * size[1] * size[2] * query<size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE));
    check(clEnqueueReadImage(queue, image, CL_TRUE, corner.data(), size.data(), 0, 0, bytes.data(), 0,
                             nullptr, nullptr));
    return bytes;
  }

  cl_int fill(cl_mem image, const void* colour, const Triple& origin, const Triple& size) const {
    return clEnqueueFillImage(queue, image, colour, origin.data(), size.data(), 0, nullptr, nullptr);
  }
};

TEST_F(ImageTest, CreationIsValidated) {
  auto code = [&](cl_image_format format, cl_image_desc shape, cl_mem_flags flags = 0) {
    return creationCode(clCreateImage, context, flags, &format, &shape, nullptr);
  };
  EXPECT_EQ(code({CL_BGRA, CL_FLOAT}, plane(4, 4)), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(code({CL_RGx, CL_UNORM_INT8}, plane(4, 4)), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(code(oneByte, plane(0, 4)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(code(oneByte, plane(4, 4, 8)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(code(oneByte, plane(size_t{1} << 40, 4)), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(code(oneByte, plane(4, 4), CL_MEM_USE_HOST_PTR), CL_INVALID_HOST_PTR);
  Owned buffer = upload(Bytes(16));
  EXPECT_EQ(code(oneByte, plane(4, 4, 5, buffer)), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(code(oneByte, plane(4, 4, size_t{1} << 62, buffer)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(creationCode(clCreateSampler, context, CL_TRUE, 0, CL_FILTER_LINEAR), CL_INVALID_VALUE);
}

TEST_F(ImageTest, ImagesAndBuffersDoNotPassForEachOther) {
  Owned kernel = makeKernel("kernel void k(global int* a, write_only image2d_t b) {}");
  Owned buffer = upload(Bytes(16));
  Owned image = makeImage(oneByte, plane(4, 4), nullptr, CL_MEM_READ_ONLY);
  auto set = [&](cl_uint index, cl_mem handle) {
    return clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&handle));
  };
  EXPECT_EQ(set(0, image), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(1, buffer), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(1, image), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, image, buffer, 0, 0, 4, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
}

TEST_F(ImageTest, CommandsFollowThePitchOfTheBufferBeneath) {
  Owned buffer = upload(counting(12));
  Owned image = makeImage(oneByte, plane(3, 3, 4, buffer));
  const std::array<cl_uint, 4> tooBright{999};
  check(fill(image, tooBright.data(), {1, 1, 0}, {2, 2, 1}));
  EXPECT_EQ(fill(image, tooBright.data(), {2, 1, 0}, {2, 2, 1}), CL_INVALID_VALUE);
  auto copyRow = [&](Triple from, Triple to) {
    return clEnqueueCopyImage(queue, image, image, from.data(), to.data(), Triple{2, 1, 1}.data(), 0, nullptr,
                              nullptr);
  };
  EXPECT_EQ(copyRow(corner, {1, 0, 0}), CL_MEM_COPY_OVERLAP);
  check(copyRow({1, 0, 0}, {0, 2, 0}));
  EXPECT_EQ(download<uint8_t>(buffer), (Bytes{0, 1, 2, 3, 4, 255, 255, 7, 1, 2, 255, 11}));
  EXPECT_EQ(readBack(image, {3, 3, 1}), (Bytes{0, 1, 2, 4, 255, 255, 1, 2, 255}));
}

TEST_F(ImageTest, TheLayersOfAOneDimensionalArrayAreSlices) {
  Bytes bytes = counting(24);
  Owned image = makeImage(oneByte, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 3, 4, 8, 0, 0, {}}, bytes.data(),
                          CL_MEM_USE_HOST_PTR);
  EXPECT_EQ(readBack(image, {2, 3, 1}), (Bytes{0, 1, 8, 9, 16, 17}));
  size_t rowPitch = 0, slicePitch = 0;
  EXPECT_EQ(clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, Triple{1, 2, 0}.data(),
                              Triple{1, 1, 1}.data(), &rowPitch, &slicePitch, 0, nullptr, nullptr, nullptr),
            &bytes[17]);
  EXPECT_EQ(slicePitch, 8U);
  check(clEnqueueUnmapMemObject(queue, image, &bytes[17], 0, nullptr, nullptr));
  Owned kernel = makeKernel(R"(kernel void k(global uint* out, read_only image1d_array_t in) {
    const sampler_t edge = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    out[get_global_id(0)] = read_imageui(in, edge, (float2)(1, get_global_id(0) - 0.6f)).x;
  })");
  EXPECT_EQ(run<cl_uint>(kernel, {{5}}, 5, image), (std::vector<cl_uint>{1, 1, 9, 17, 17}));
}

TEST_F(ImageTest, KernelsAndFillsAgreeOnEachFormat) {
  struct Case {
    cl_image_format format;
    Bytes texel;
    Colour read;
  };
  const Colour written{1, -2, 0.2F, 0.5F};
  const std::vector<Case> cases{
      {{CL_A, CL_UNORM_INT8}, {128}, {0, 0, 0, 128 / 255.0F}},
      {{CL_RG, CL_SNORM_INT8}, {127, 0x81}, {1, -1, 0, 1}},
      {{CL_BGRA, CL_UNORM_INT8}, {51, 0, 255, 128}, {1, 0, 0.2F, 128 / 255.0F}},
      {{CL_RGB, CL_UNORM_SHORT_565}, {6, 0xf8}, {1, 0, 6 / 31.0F, 1}},
      {{CL_LUMINANCE, CL_UNORM_INT16}, {255, 255}, {1, 1, 1, 1}},
      {{CL_RGBA, CL_HALF_FLOAT}, {0, 0x3c, 0, 0xc0, 0x66, 0x32, 0, 0x38}, {1, -2, 0x1.998p-3F, 0.5F}},
      {{CL_RG, CL_FLOAT}, {0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0}, {1, -2, 0, 1}},
      {{CL_RGBA, CL_FLOAT},
       {0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0, 0xcd, 0xcc, 0x4c, 0x3e, 0, 0, 0, 0x3f},
       written}};
  Owned kernel = makeKernel(R"(kernel void k(global float4* out, read_write image2d_t image, float4 colour) {
    int2 at = (int2)(get_global_id(0), 0);
    write_imagef(image, at, colour);
    out[at.x] = read_imagef(image, at);
  })",
                            "-cl-std=CL3.0");
  constexpr size_t width = 37;
  for (const Case& test : cases) {
    SCOPED_TRACE(&test - cases.data());
    Owned image = makeImage(test.format, plane(width, 2));
    check(fill(image, written.data(), {0, 1, 0}, {width, 1, 1}));
    // The work-items past the end write nothing, and read the last texel.
    for (const Colour& colour : run<Colour>(kernel, {{width + 3}}, width + 3, image, written))
      for (size_t i = 0; i < 4; ++i) EXPECT_FLOAT_EQ(colour[i], test.read[i]);
    Bytes expected;
    for (size_t i = 0; i < 2 * width; ++i)
      expected.insert(expected.end(), test.texel.begin(), test.texel.end());
    EXPECT_EQ(readBack(image, {width, 2, 1}), expected);
  }
}

TEST_F(ImageTest, IntegersSaturateAndKeepTheirSign) {
  Owned kernel = makeKernel(R"(kernel void k(global int4* out, read_write image3d_t image) {
    write_imagei(image, (int4)(1), (int4)(-40000, 40000, 5, 6));
    out[0] = read_imagei(image, (int4)(1));
    out[1] = get_image_dim(image);
  })",
                            "-cl-std=CL3.0");
  Owned image = makeImage({CL_RG, CL_SIGNED_INT16}, {CL_MEM_OBJECT_IMAGE3D, 2, 3, 4, 0, 0, 0, 0, 0, {}});
  EXPECT_EQ(run<int>(kernel, {{1}}, 8, image), (std::vector{-32768, 32767, 0, 1, 2, 3, 4, 0}));
}

constexpr const char* sampleSource = R"(
  kernel void k(global float* out, read_only image2d_t in, sampler_t sampler, global const float2* at) {
    out[get_global_id(0)] = read_imagef(in, sampler, at[get_global_id(0)]).x;
  })";

TEST_F(ImageTest, SamplersAddressAndFilter) {
  std::vector<float> texels{1, 2, 4, 8, 16, 32, 64, 128};
  Owned image = makeImage(oneFloat, plane(4, 2), texels.data());
  Owned points = upload<float>({0.25F, 0.5F, 0, 0.25F, 1.375F, 0.25F, -0.125F, 0.75F});
  Owned kernel = makeKernel(sampleSource);
  auto sample = [&](cl_bool isNormalised, cl_addressing_mode addressing, cl_filter_mode filter) {
    Owned sampler = create(clCreateSampler, context, isNormalised, addressing, filter);
    return run<float>(kernel, {{4}}, 4, image, sampler.get(), points);
  };
  using Values = std::vector<float>;
  EXPECT_EQ(sample(CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST), (Values{1, 1, 2, 0}));
  EXPECT_EQ(sample(CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST), (Values{32, 1, 2, 128}));
  EXPECT_EQ(sample(CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR), (Values{12.75, 0.5, 0, 0}));
  EXPECT_EQ(sample(CL_TRUE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR), (Values{12.75, 1, 8, 16}));
  EXPECT_EQ(sample(CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR), (Values{12.75, 4.5, 2, 128}));
  EXPECT_EQ(sample(CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR), (Values{12.75, 1, 4, 16}));
}

TEST_F(ImageTest, SrgbIsDecoded) {
  Bytes texel{0, 0, 188, 0};
  Owned image = makeImage({CL_sBGRA, CL_UNORM_INT8}, plane(1, 1), texel.data(), CL_MEM_READ_ONLY);
  Owned sampler = create(clCreateSamplerWithProperties, context, nullptr);
  EXPECT_NEAR(run<float>(makeKernel(sampleSource), {{1}}, 1, image, sampler.get(), upload<float>({0, 0}))[0],
              0.502886, 1e-6);
}

TEST_F(ImageTest, NoCoordinateLeavesTheImagesPages) {
  constexpr size_t page = 4096;
  auto* pages = static_cast<uint8_t*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
  Owned kernel = makeKernel(sampleSource);
  Owned sampler = create(clCreateSampler, context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST);
  Owned points = upload<float>({-1e30F, NAN, 1e30F, INFINITY});
  for (size_t width : {2, 7}) {
    for (uint8_t* texels : {pages + page, pages + 2 * page - width}) {
      std::memset(texels, 0, width);
      texels[width - 1] = 255;
      Owned image = makeImage({CL_R, CL_UNORM_INT8}, plane(width, 1), texels, CL_MEM_USE_HOST_PTR);
      EXPECT_EQ(run<float>(kernel, {{2}}, 2, image, sampler.get(), points), (std::vector<float>{0, 1}));
    }
  }
  munmap(pages, 3 * page);
}

} // namespace
} // namespace weft::test
