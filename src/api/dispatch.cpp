// The table through which the ICD loader calls. No entry is null.
#include "api/extensions.h"
#include "api/platform.h"

#include <bit>
#include <tuple>

namespace weft {
namespace {

/// Makes `entry` fail with `Code`, or with the usual code if its first argument is a bad handle.
template <cl_int Code = CL_INVALID_OPERATION, class Result, class First, class... Rest>
void refuse(Result(CL_API_CALL*& entry)(First, Rest...)) {
  entry = [](First first, [[maybe_unused]] Rest... rest) -> Result {
    cl_int code = Code;
    if constexpr (requires { first->hasValidTag(); })
      if (!first || !first->hasValidTag()) code = std::remove_pointer_t<First>::invalidCode;
    if constexpr (std::is_pointer_v<Result>) {
      if (cl_int* errcode = std::get<sizeof...(Rest) - 1>(std::tie(rest...))) *errcode = code;
      return nullptr;
    } else {
      return code;
    }
  };
}

void refuse(void*& entry) {
  entry = reinterpret_cast<void*>(+[]() -> cl_int { return CL_INVALID_OPERATION; });
}

void addImplemented(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = clGetPlatformIDs;
  table.clGetPlatformInfo = clGetPlatformInfo;
  table.clGetDeviceIDs = clGetDeviceIDs;
  table.clGetDeviceInfo = clGetDeviceInfo;
  table.clCreateContext = clCreateContext;
  table.clCreateContextFromType = clCreateContextFromType;
  table.clRetainContext = clRetainContext;
  table.clReleaseContext = clReleaseContext;
  table.clGetContextInfo = clGetContextInfo;
  table.clCreateCommandQueue = clCreateCommandQueue;
  table.clRetainCommandQueue = clRetainCommandQueue;
  table.clReleaseCommandQueue = clReleaseCommandQueue;
  table.clGetCommandQueueInfo = clGetCommandQueueInfo;
  table.clCreateBuffer = clCreateBuffer;
  table.clRetainMemObject = clRetainMemObject;
  table.clReleaseMemObject = clReleaseMemObject;
  table.clGetMemObjectInfo = clGetMemObjectInfo;
  table.clCreateProgramWithSource = clCreateProgramWithSource;
  table.clCreateProgramWithIL = clCreateProgramWithIL;
  table.clSetProgramSpecializationConstant = clSetProgramSpecializationConstant;
  table.clCreateProgramWithBinary = clCreateProgramWithBinary;
  table.clRetainProgram = clRetainProgram;
  table.clReleaseProgram = clReleaseProgram;
  table.clBuildProgram = clBuildProgram;
  table.clUnloadCompiler = clUnloadCompiler;
  table.clGetProgramInfo = clGetProgramInfo;
  table.clGetProgramBuildInfo = clGetProgramBuildInfo;
  table.clCreateKernel = clCreateKernel;
  table.clCreateKernelsInProgram = clCreateKernelsInProgram;
  table.clRetainKernel = clRetainKernel;
  table.clReleaseKernel = clReleaseKernel;
  table.clSetKernelArg = clSetKernelArg;
  table.clGetKernelInfo = clGetKernelInfo;
  table.clGetKernelWorkGroupInfo = clGetKernelWorkGroupInfo;
  table.clGetKernelSubGroupInfo = table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;
  table.clWaitForEvents = clWaitForEvents;
  table.clGetEventInfo = clGetEventInfo;
  table.clRetainEvent = clRetainEvent;
  table.clReleaseEvent = clReleaseEvent;
  table.clGetEventProfilingInfo = clGetEventProfilingInfo;
  table.clFlush = clFlush;
  table.clFinish = clFinish;
  table.clEnqueueReadBuffer = clEnqueueReadBuffer;
  table.clEnqueueWriteBuffer = clEnqueueWriteBuffer;
  table.clEnqueueCopyBuffer = clEnqueueCopyBuffer;
  table.clEnqueueMapBuffer = clEnqueueMapBuffer;
  table.clEnqueueUnmapMemObject = clEnqueueUnmapMemObject;
  table.clEnqueueNDRangeKernel = clEnqueueNDRangeKernel;
  table.clEnqueueTask = clEnqueueTask;
  table.clEnqueueMarker = clEnqueueMarker;
  table.clEnqueueWaitForEvents = clEnqueueWaitForEvents;
  table.clEnqueueBarrier = clEnqueueBarrier;
  table.clGetExtensionFunctionAddress = clGetExtensionFunctionAddress;
  table.clSetEventCallback = clSetEventCallback;
  table.clCreateSubBuffer = clCreateSubBuffer;
  table.clSetMemObjectDestructorCallback = clSetMemObjectDestructorCallback;
  table.clCreateUserEvent = clCreateUserEvent;
  table.clSetUserEventStatus = clSetUserEventStatus;
  table.clEnqueueReadBufferRect = clEnqueueReadBufferRect;
  table.clEnqueueWriteBufferRect = clEnqueueWriteBufferRect;
  table.clEnqueueCopyBufferRect = clEnqueueCopyBufferRect;
  table.clRetainDevice = clRetainDevice;
  table.clReleaseDevice = clReleaseDevice;
  table.clCreateProgramWithBuiltInKernels = clCreateProgramWithBuiltInKernels;
  table.clCompileProgram = clCompileProgram;
  table.clLinkProgram = clLinkProgram;
  table.clUnloadPlatformCompiler = clUnloadPlatformCompiler;
  table.clGetKernelArgInfo = clGetKernelArgInfo;
  table.clEnqueueFillBuffer = clEnqueueFillBuffer;
  table.clEnqueueMigrateMemObjects = clEnqueueMigrateMemObjects;
  table.clEnqueueMarkerWithWaitList = clEnqueueMarkerWithWaitList;
  table.clEnqueueBarrierWithWaitList = clEnqueueBarrierWithWaitList;
  table.clGetExtensionFunctionAddressForPlatform = clGetExtensionFunctionAddressForPlatform;
  table.clCreateCommandQueueWithProperties = clCreateCommandQueueWithProperties;
  table.clSetDefaultDeviceCommandQueue = clSetDefaultDeviceCommandQueue;
  table.clEnqueueNativeKernel = clEnqueueNativeKernel;
  table.clCreateSubDevices = clCreateSubDevices;
  table.clSVMAlloc = clSVMAlloc;
  table.clSVMFree = clSVMFree;
  table.clEnqueueSVMFree = clEnqueueSVMFree;
  table.clEnqueueSVMMemcpy = clEnqueueSVMMemcpy;
  table.clEnqueueSVMMemFill = clEnqueueSVMMemFill;
  table.clEnqueueSVMMap = clEnqueueSVMMap;
  table.clEnqueueSVMUnmap = clEnqueueSVMUnmap;
  table.clSetKernelArgSVMPointer = clSetKernelArgSVMPointer;
  table.clSetKernelExecInfo = clSetKernelExecInfo;
  table.clEnqueueSVMMigrateMem = clEnqueueSVMMigrateMem;
  table.clCreatePipe = clCreatePipe;
  table.clGetPipeInfo = clGetPipeInfo;
  table.clCloneKernel = clCloneKernel;
  table.clGetDeviceAndHostTimer = clGetDeviceAndHostTimer;
  table.clGetHostTimer = clGetHostTimer;
  table.clCreateBufferWithProperties = clCreateBufferWithProperties;
  table.clSetContextDestructorCallback = clSetContextDestructorCallback;
  table.clRetainDeviceEXT = clRetainDevice;
  table.clReleaseDeviceEXT = clReleaseDevice;
}

void addImages(cl_icd_dispatch& table) {
  table.clCreateImage2D = clCreateImage2D;
  table.clCreateImage3D = clCreateImage3D;
  table.clGetImageInfo = clGetImageInfo;
  table.clCreateSampler = clCreateSampler;
  table.clRetainSampler = clRetainSampler;
  table.clReleaseSampler = clReleaseSampler;
  table.clGetSamplerInfo = clGetSamplerInfo;
  table.clEnqueueReadImage = clEnqueueReadImage;
  table.clEnqueueWriteImage = clEnqueueWriteImage;
  table.clEnqueueCopyImage = clEnqueueCopyImage;
  table.clEnqueueCopyImageToBuffer = clEnqueueCopyImageToBuffer;
  table.clEnqueueCopyBufferToImage = clEnqueueCopyBufferToImage;
  table.clEnqueueMapImage = clEnqueueMapImage;
  table.clCreateImage = clCreateImage;
  table.clEnqueueFillImage = clEnqueueFillImage;
  table.clCreateSamplerWithProperties = clCreateSamplerWithProperties;
  table.clCreateImageWithProperties = clCreateImageWithProperties;
  table.clGetSupportedImageFormats = clGetSupportedImageFormats;
}

/// The optional features that no device advertises.
void addRefused(cl_icd_dispatch& table) {
  // What later versions withdrew.
  refuse(table.clSetCommandQueueProperty);
  refuse<CL_INVALID_VALUE>(table.clCreateSubDevicesEXT);
  refuse(table.clSetProgramReleaseCallback);

  // Sharing with OpenGL and EGL.
  refuse<CL_INVALID_CONTEXT>(table.clCreateFromGLBuffer);
  refuse<CL_INVALID_CONTEXT>(table.clCreateFromGLTexture2D);
  refuse<CL_INVALID_CONTEXT>(table.clCreateFromGLTexture3D);
  refuse<CL_INVALID_CONTEXT>(table.clCreateFromGLRenderbuffer);
  refuse<CL_INVALID_GL_OBJECT>(table.clGetGLObjectInfo);
  refuse<CL_INVALID_GL_OBJECT>(table.clGetGLTextureInfo);
  refuse<CL_INVALID_CONTEXT>(table.clEnqueueAcquireGLObjects);
  refuse<CL_INVALID_CONTEXT>(table.clEnqueueReleaseGLObjects);
  refuse(table.clGetGLContextInfoKHR);
  refuse<CL_INVALID_CONTEXT>(table.clCreateEventFromGLsyncKHR);
  refuse<CL_INVALID_CONTEXT>(table.clCreateFromGLTexture);
  refuse(table.clCreateFromEGLImageKHR);
  refuse(table.clEnqueueAcquireEGLObjectsKHR);
  refuse(table.clEnqueueReleaseEGLObjectsKHR);
  refuse(table.clCreateEventFromEGLSyncKHR);
}

} // namespace

void fillDispatchTable() {
  // This is what remains for Direct3D and DirectX, and for versions of OpenCL after 3.1.
  std::array<void*, sizeof dispatchTable / sizeof(void*)> entries{};
  for (void*& entry : entries) refuse(entry);
  // Older headers lack this entry's name.
  entries[offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void*) + 1] =
      reinterpret_cast<void*>(&suggestLocalSize);
  dispatchTable = std::bit_cast<DispatchTable>(entries);
  addImplemented(dispatchTable);
  addImages(dispatchTable);
  addRefused(dispatchTable);
}

} // namespace weft
