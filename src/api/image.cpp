// Creating and querying images.
#include "api/memory.h"
#include "image/texel_format.h"
#include "runtime/objects/device.h"

namespace weft {
namespace {

bool isImageType(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

/// Programs often ask for more access than they use, so a format that kernels cannot write is refused only
/// when it is given to one that would.
abi::TexelFormat checkedFormat(const cl_image_format& format, cl_mem_object_type type) {
  auto matches = [&](const cl_image_format& other) {
    return other.image_channel_order == format.image_channel_order &&
           other.image_channel_data_type == format.image_channel_data_type;
  };
  require(std::ranges::any_of(image::supportedFormats(type, false), matches), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  return image::describeFormat(format);
}

/// The size that `description` asks for, and the largest that `limits` allow.
std::pair<Extent, Extent> sizeAndLimit(const cl_image_desc& description, const ImageLimits& limits) {
  size_t width = description.image_width;
  size_t height = description.image_height;
  size_t layers = description.image_array_size;
  switch (description.image_type) {
  case CL_MEM_OBJECT_IMAGE1D: return {{width, 1, 1}, {limits.planeSide, 1, 1}};
  case CL_MEM_OBJECT_IMAGE1D_BUFFER: return {{width, 1, 1}, {limits.bufferTexels, 1, 1}};
  case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {{width, layers, 1}, {limits.planeSide, limits.layers, 1}};
  case CL_MEM_OBJECT_IMAGE2D: return {{width, height, 1}, {limits.planeSide, limits.planeSide, 1}};
  case CL_MEM_OBJECT_IMAGE2D_ARRAY:
    return {{width, height, layers}, {limits.planeSide, limits.planeSide, limits.layers}};
  default:
    return {{width, height, description.image_depth},
            {limits.volumeSide, limits.volumeSide, limits.volumeSide}};
  }
}

/// `isPlaced` says that the application supplies the memory or its contents, and so may choose the pitches.
ImageShape checkedShape(const Context& context, const cl_image_desc& description, size_t texelBytes,
                        bool isPlaced) {
  ImageShape shape{.type = description.image_type,
                   .rowPitch = description.image_row_pitch,
                   .slicePitch = description.image_slice_pitch};
  shape.size = sizeAndLimit(description, {}).first;
  require(std::ranges::min(shape.size) != 0, CL_INVALID_IMAGE_DESCRIPTOR);
  auto fits = [&](const Device* device) {
    return std::ranges::equal(shape.size, sizeAndLimit(description, device->limits().images).second,
                              std::less_equal());
  };
  require(std::ranges::any_of(context.devices(), fits), CL_INVALID_IMAGE_SIZE);

  require(isPlaced || (shape.rowPitch == 0 && (shape.slicePitch == 0 || !shape.hasSlices())),
          CL_INVALID_IMAGE_DESCRIPTOR);
  require(shape.completePitches(texelBytes), CL_INVALID_IMAGE_DESCRIPTOR);
  require(shape.rowPitch % texelBytes == 0 && shape.slicePitch % texelBytes == 0,
          CL_INVALID_IMAGE_DESCRIPTOR);
  return shape;
}

cl_channel_order linearOrder(cl_channel_order order) {
  switch (order) {
  case CL_sRGBA: return CL_RGBA;
  case CL_sBGRA: return CL_BGRA;
  case CL_DEPTH: return CL_R;
  default: return order;
  }
}

/// A view of another image differs from it only in being sRGB or depth, or not.
ImageShape checkedView(const ImageObject& parent, const cl_image_desc& description,
                       const abi::TexelFormat& format) {
  const ImageShape& shape = parent.shape();
  require(shape.type == CL_MEM_OBJECT_IMAGE2D && description.image_type == shape.type &&
              sizeAndLimit(description, {}).first == shape.size &&
              (description.image_row_pitch == 0 || description.image_row_pitch == shape.rowPitch),
          CL_INVALID_IMAGE_DESCRIPTOR);
  require(format.dataType == parent.format().dataType &&
              linearOrder(format.order) == linearOrder(parent.format().order),
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  return shape;
}

Ref<ImageObject> createWithin(Context& context, cl_mem_flags flags, const cl_image_format& name,
                              const cl_image_desc& description, std::vector<cl_mem_properties> properties) {
  auto& parent = checked<Buffer>(description.mem_object, CL_INVALID_IMAGE_DESCRIPTOR);
  require(&parent.context() == &context, CL_INVALID_IMAGE_DESCRIPTOR);
  flags = inheritFlags(parent.flags(), flags);
  cl_mem_object_type type = description.image_type;
  abi::TexelFormat format = checkedFormat(name, type);
  ImageShape shape;
  if (parent.type() == CL_MEM_OBJECT_BUFFER) {
    require(type == CL_MEM_OBJECT_IMAGE1D_BUFFER || type == CL_MEM_OBJECT_IMAGE2D,
            CL_INVALID_IMAGE_DESCRIPTOR);
    shape = checkedShape(context, description, format.bytes, true);
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) shape.rowPitch = shape.size[0] * format.bytes;
    require(shape.bytes() <= parent.size(), CL_INVALID_IMAGE_SIZE);
  } else {
    shape = checkedView(checkedImage(&parent, CL_INVALID_IMAGE_DESCRIPTOR), description, format);
  }
  return makeRef<ImageObject>(parent, flags, format, shape, std::move(properties));
}

Ref<ImageObject> createImage(Context& context, const cl_mem_properties* list, cl_mem_flags flags,
                             const cl_image_format* name, const cl_image_desc* description, void* host) {
  require(!list || *list == 0, CL_INVALID_PROPERTY);
  auto properties = copyProperties(list, CL_INVALID_PROPERTY);
  checkFlags(flags, kernelAccess | hostAccess | placement | CL_MEM_KERNEL_READ_AND_WRITE);
  flags &= ~CL_MEM_KERNEL_READ_AND_WRITE;
  require(name && image::isValidFormat(*name), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  require(description && isImageType(description->image_type) && description->num_mip_levels == 0 &&
              description->num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR);
  bool needsHost = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  bool isWithin = description->mem_object || description->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  if (isWithin) checkFlags(flags, kernelAccess | hostAccess);
  require(needsHost == (host != nullptr), CL_INVALID_HOST_PTR);
  if (isWithin) return createWithin(context, flags, *name, *description, std::move(properties));

  abi::TexelFormat format = checkedFormat(*name, description->image_type);
  ImageShape shape = checkedShape(context, *description, format.bytes, needsHost);
  require(context.canAllocate(shape.bytes()), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return makeRef<ImageObject>(context, flags ? flags : CL_MEM_READ_WRITE, format, shape, host,
                              std::move(properties));
}

/// OpenCL 1.1's functions have no descriptor to blame.
cl_mem createLegacyImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                         const cl_image_desc& description, void* host, cl_int* errcode) {
  cl_mem handle = clCreateImage(context, flags, format, &description, host, errcode);
  if (errcode && *errcode == CL_INVALID_IMAGE_DESCRIPTOR) *errcode = CL_INVALID_IMAGE_SIZE;
  return handle;
}

void queryImage(const ImageObject& object, cl_image_info name, InfoWriter out) {
  const ImageShape& shape = object.shape();
  switch (name) {
  case CL_IMAGE_FORMAT: return out.write<cl_image_format>({object.format().order, object.format().dataType});
  case CL_IMAGE_ELEMENT_SIZE: return out.write<size_t>(object.format().bytes);
  case CL_IMAGE_ROW_PITCH: return out.write<size_t>(shape.rowPitch);
  case CL_IMAGE_SLICE_PITCH: return out.write<size_t>(shape.slicePitch);
  case CL_IMAGE_WIDTH: return out.write<size_t>(shape.size[0]);
  case CL_IMAGE_HEIGHT: return out.write<size_t>(shape.hasHeight() ? shape.size[1] : 0);
  case CL_IMAGE_DEPTH: return out.write<size_t>(shape.type == CL_MEM_OBJECT_IMAGE3D ? shape.size[2] : 0);
  case CL_IMAGE_ARRAY_SIZE:
    return out.write<size_t>(shape.isArray() ? shape.size[shape.hasHeight() ? 2 : 1] : 0);
  case CL_IMAGE_BUFFER: return out.write<cl_mem>(object.parent());
  case CL_IMAGE_NUM_MIP_LEVELS:
  case CL_IMAGE_NUM_SAMPLES: return out.write<cl_uint>(0);
  default: throw Error(CL_INVALID_VALUE);
  }
}

} // namespace
} // namespace weft

using namespace weft;

cl_mem CL_API_CALL clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties,
                                               cl_mem_flags flags, const cl_image_format* format,
                                               const cl_image_desc* description, void* host,
                                               cl_int* errcode) {
  return createGuard(errcode, [&] {
    require(checked<Context>(context).someDeviceHas(&abi::OptionalParts::images), CL_INVALID_OPERATION);
    return toHandle(createImage(checked<Context>(context), properties, flags, format, description, host));
  });
}

cl_mem CL_API_CALL clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                                 const cl_image_desc* description, void* host, cl_int* errcode) {
  return clCreateImageWithProperties(context, nullptr, flags, format, description, host, errcode);
}

cl_mem CL_API_CALL clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                                   size_t width, size_t height, size_t rowPitch, void* host,
                                   cl_int* errcode) {
  cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, rowPitch, 0, 0, 0, {}};
  return createLegacyImage(context, flags, format, description, host, errcode);
}

cl_mem CL_API_CALL clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                                   size_t width, size_t height, size_t depth, size_t rowPitch,
                                   size_t slicePitch, void* host, cl_int* errcode) {
  cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, rowPitch, slicePitch, 0, 0, {}};
  return createLegacyImage(context, flags, format, description, host, errcode);
}

cl_int CL_API_CALL clGetImageInfo(cl_mem handle, cl_image_info name, size_t size, void* value,
                                  size_t* sizeOut) {
  return guard([&] { queryImage(checkedImage(handle), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                              cl_uint capacity, cl_image_format* formats, cl_uint* count) {
  return guard([&] {
    checkHandle(context);
    checkFlags(flags, kernelAccess | hostAccess | placement | CL_MEM_KERNEL_READ_AND_WRITE);
    require(isImageType(type) && (!formats || capacity != 0), CL_INVALID_VALUE);
    std::vector<cl_image_format> found = image::supportedFormats(type, !(flags & CL_MEM_READ_ONLY));
    if (!checked<Context>(context).someDeviceHas(&abi::OptionalParts::images)) found.clear();
    if (formats) std::copy_n(found.begin(), std::min<size_t>(capacity, found.size()), formats);
    if (count) *count = found.size();
  });
}
