#include "runtime/build/program.h"
#include "api/kernel.h"
#include "api/platform.h"
#include "base/join.h"
#include "runtime/build/compiler.h"

namespace weft {
namespace {

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

std::vector<Build> emptyBuilds(const std::vector<Device*>& devices) {
  std::vector<Build> builds(devices.size());
  for (size_t i = 0; i < devices.size(); ++i) builds[i].device = devices[i];
  return builds;
}

/// The listed devices, which must be among `allowed`; all of those if the list is empty.
std::vector<Device*> selectDevices(const std::vector<Device*>& allowed, cl_uint count,
                                   const cl_device_id* list) {
  std::vector<Device*> devices = checkedDevices(checkedList(count, list));
  for (Device* device : devices) require(std::ranges::count(allowed, device) != 0, CL_INVALID_DEVICE);
  return devices.empty() ? allowed : devices;
}

std::string textOf(const char* text) { return text ? text : ""; }

cl_int codeOf(BuildResult result, cl_int invalidOptions, cl_int failure) {
  switch (result) {
  case BuildResult::Success: return CL_SUCCESS;
  case BuildResult::InvalidOptions: return invalidOptions;
  case BuildResult::NoCompiler: return CL_COMPILER_NOT_AVAILABLE;
  default: return failure;
  }
}

cl_program_binary_type binaryType(const Build& build) {
  if (!build.binary) return CL_PROGRAM_BINARY_TYPE_NONE;
  switch (build.binary->image.kind) {
  case image::ImageKind::Object: return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  case image::ImageKind::Library: return CL_PROGRAM_BINARY_TYPE_LIBRARY;
  default: return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  }
}

/// The objects and libraries that `inputs` hold for `device`: one from each, or none at all.
std::vector<std::string> linkInputs(std::span<const cl_program> inputs, const Device& device) {
  std::vector<std::string> images;
  for (cl_program handle : inputs) {
    auto& input = checked<Program>(handle);
    if (std::ranges::count(input.devices(), &device) == 0) continue;
    Build build = input.buildFor(device);
    require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION);
    if (build.binary && build.binary->image.kind != image::ImageKind::Executable)
      images.push_back(build.binary->bytes);
  }
  require(images.empty() || images.size() == inputs.size(), CL_INVALID_OPERATION);
  return images;
}

void writeBinarySizes(const Program& program, InfoWriter out) {
  program.awaitBuild();
  std::vector<size_t> sizes;
  for (Device* device : program.devices()) {
    auto binary = program.buildFor(*device).binary;
    sizes.push_back(binary ? binary->bytes.size() : 0);
  }
  out.writeArray<size_t>(sizes);
}

void writeBinaries(const Program& program, InfoWriter out) {
  program.awaitBuild();
  auto* destinations = static_cast<char**>(out.claim(program.devices().size() * sizeof(char*)));
  for (size_t i = 0; destinations && i < program.devices().size(); ++i)
    if (auto binary = program.buildFor(*program.devices()[i]).binary; binary && destinations[i])
      std::ranges::copy(binary->bytes, destinations[i]);
}

void queryProgram(Program& program, cl_program_info name, InfoWriter out) {
  switch (name) {
  case CL_PROGRAM_REFERENCE_COUNT: return out.write<cl_uint>(program.referenceCount());
  case CL_PROGRAM_CONTEXT: return out.write<cl_context>(&program.context());
  case CL_PROGRAM_NUM_DEVICES: return out.write<cl_uint>(program.devices().size());
  case CL_PROGRAM_DEVICES: return out.writeEach<cl_device_id>(program.devices());
  case CL_PROGRAM_SOURCE: return out.writeString(program.source().value_or(""));
  case CL_PROGRAM_IL: return out.writeArray<char>(program.il());
  case CL_PROGRAM_BINARY_SIZES: return writeBinarySizes(program, out);
  case CL_PROGRAM_BINARIES: return writeBinaries(program, out);
  case CL_PROGRAM_NUM_KERNELS: return out.write<size_t>(kernelNames(program).size());
  case CL_PROGRAM_KERNEL_NAMES: return out.writeString(join(kernelNames(program), ";", std::identity()));
  case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
  case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return out.write<cl_bool>(CL_FALSE);
  default: throw Error(CL_INVALID_VALUE);
  }
}

void queryBuild(const Build& build, cl_program_build_info name, InfoWriter out) {
  switch (name) {
  case CL_PROGRAM_BUILD_STATUS: return out.write<cl_build_status>(build.status);
  case CL_PROGRAM_BUILD_OPTIONS: return out.writeString(build.options);
  case CL_PROGRAM_BUILD_LOG: return out.writeString(build.log);
  case CL_PROGRAM_BINARY_TYPE: return out.write<cl_program_binary_type>(binaryType(build));
  case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
    return out.write<size_t>(build.binary ? build.binary->image.variableBytes : 0);
  default: throw Error(CL_INVALID_VALUE);
  }
}

} // namespace
} // namespace weft

using namespace weft;

cl_program CL_API_CALL clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings,
                                                 const size_t* lengths, cl_int* errcode) {
  return createGuard(errcode, [&] {
    auto& context = checked<Context>(handle);
    require(count != 0 && strings, CL_INVALID_VALUE);
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      require(strings[i] != nullptr, CL_INVALID_VALUE);
      // Many programs count the terminator, or a whole zeroed buffer, into the length.
      source.append(strings[i],
                    lengths && lengths[i] ? strnlen(strings[i], lengths[i]) : std::strlen(strings[i]));
    }
    return toHandle(makeRef<Program>(context, emptyBuilds(context.devices()), std::move(source), false));
  });
}

cl_program CL_API_CALL clCreateProgramWithIL(cl_context handle, const void* il, size_t length,
                                             cl_int* errcode) {
  return createGuard(errcode, [&] {
    auto& context = checked<Context>(handle);
    return withCauseReported(context, [&] {
      if (spirvTranslator().empty())
        throw Error(CL_INVALID_OPERATION,
                    "SPIR-V needs llvm-spirv; install it, or name it in WEFT_SPIRV_TRANSLATOR");
      require(il && length != 0, CL_INVALID_VALUE);
      return toHandle(makeRef<Program>(context, emptyBuilds(context.devices()),
                                       std::string_view(static_cast<const char*>(il), length)));
    });
  });
}

cl_int CL_API_CALL clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size,
                                                      const void* value) {
  return guard([&] {
    auto& program = checked<Program>(handle);
    require(!spirvTranslator().empty(), CL_INVALID_OPERATION);
    program.specialise(id, size, value);
  });
}

cl_program CL_API_CALL clCreateProgramWithBinary(cl_context handle, cl_uint count,
                                                 const cl_device_id* devices, const size_t* lengths,
                                                 const unsigned char** binaries, cl_int* statuses,
                                                 cl_int* errcode) {
  return createGuard(errcode, [&] {
    auto& context = checked<Context>(handle);
    require(count != 0 && devices, CL_INVALID_VALUE);
    std::vector<Build> builds = emptyBuilds(selectDevices(context.devices(), count, devices));
    require(builds.size() == count, CL_INVALID_DEVICE);
    require(lengths && binaries, CL_INVALID_VALUE);
    cl_int overall = CL_SUCCESS;
    for (cl_uint i = 0; i < count; ++i) {
      cl_int status = guard([&] {
        require(lengths[i] != 0 && binaries[i], CL_INVALID_VALUE);
        try {
          builds[i].binary = Binary::parse({reinterpret_cast<const char*>(binaries[i]), lengths[i]});
        } catch (const Error& error) {
          // Elsewhere a stale binary is routine, but an FPGA's host has no source to fall back on.
          context.someDeviceHas(&Capabilities::loadsUnbuiltBinaries) ? context.announceError(error.what())
                                                                     : context.reportError(error.what());
          throw;
        }
      });
      if (statuses) statuses[i] = status;
      if (overall == CL_SUCCESS) overall = status;
    }
    require(overall == CL_SUCCESS, overall);
    return toHandle(makeRef<Program>(context, std::move(builds), std::nullopt, false));
  });
}

cl_program CL_API_CALL clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count,
                                                         const cl_device_id* devices, const char* /*names*/,
                                                         cl_int* errcode) {
  return createGuard(errcode, [&]() -> cl_program {
    selectDevices(checked<Context>(context).devices(), count, devices);
    // No device has a built-in kernel, so every name is invalid.
    throw Error(CL_INVALID_VALUE);
  });
}

cl_int CL_API_CALL clBuildProgram(cl_program handle, cl_uint count, const cl_device_id* list,
                                  const char* options, BuildCallback callback, void* userData) {
  return guard([&] {
    auto& program = checked<Program>(handle);
    require(callback || !userData, CL_INVALID_VALUE);
    std::vector<Device*> devices = selectDevices(program.devices(), count, list);
    if (callback) {
      // The callback may use the handle after the application has released it.
      std::shared_ptr<Program> held(toHandle(Ref(&program)), std::mem_fn(&Program::release));
      if (program.startBuild(devices, textOf(options), [=] { callback(held.get(), userData); })) return;
    }
    BuildResult result = program.build(devices, textOf(options));
    if (callback) callback(handle, userData);
    cl_int code = codeOf(result, CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE);
    require(code == CL_SUCCESS, code);
  });
}

cl_int CL_API_CALL clCompileProgram(cl_program handle, cl_uint count, const cl_device_id* list,
                                    const char* options, cl_uint headerCount,
                                    const cl_program* headerPrograms, const char** headerNames,
                                    BuildCallback callback, void* userData) {
  return guard([&] {
    auto& program = checked<Program>(handle);
    require(callback || !userData, CL_INVALID_VALUE);
    std::span names = checkedList(headerCount, headerNames);
    std::vector<image::Header> headers;
    for (cl_program header : checkedList(headerCount, headerPrograms)) {
      const std::optional<std::string>& source = checked<Program>(header).source();
      require(names[headers.size()] != nullptr, CL_INVALID_VALUE);
      require(source.has_value(), CL_INVALID_OPERATION);
      headers.push_back({names[headers.size()], *source});
    }
    BuildResult result =
        program.compile(selectDevices(program.devices(), count, list), textOf(options), headers);
    if (callback) callback(handle, userData);
    cl_int code = codeOf(result, CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE);
    require(code == CL_SUCCESS, code);
  });
}

cl_program CL_API_CALL clLinkProgram(cl_context handle, cl_uint count, const cl_device_id* list,
                                     const char* options, cl_uint inputCount, const cl_program* inputs,
                                     BuildCallback callback, void* userData, cl_int* errcode) {
  // A link that fails still gives a program, which holds the log.
  bool failed = false;
  cl_program linked = createGuard(errcode, [&] {
    auto& context = checked<Context>(handle);
    require(inputCount != 0 && inputs && (callback || !userData), CL_INVALID_VALUE);
    std::vector<Device*> devices = selectDevices(context.devices(), count, list);
    auto program = makeRef<Program>(context, emptyBuilds(devices), std::nullopt, true);
    bool hasInput = false;
    for (Device* device : devices) {
      std::vector<std::string> images = linkInputs({inputs, inputCount}, *device);
      if (images.empty()) continue;
      hasInput = true;
      BuildResult result = program->link(*device, textOf(options), std::move(images));
      require(result != BuildResult::InvalidOptions, CL_INVALID_LINKER_OPTIONS);
      require(result != BuildResult::NoCompiler, CL_LINKER_NOT_AVAILABLE);
      failed |= result == BuildResult::Failure;
    }
    require(hasInput, CL_INVALID_OPERATION);
    return toHandle(program);
  });
  if (linked && failed && errcode) *errcode = CL_LINK_PROGRAM_FAILURE;
  if (linked && callback) callback(linked, userData);
  return linked;
}

cl_int CL_API_CALL clRetainProgram(cl_program program) { return retainHandle<Program>(program); }

cl_int CL_API_CALL clReleaseProgram(cl_program program) { return releaseHandle<Program>(program); }

cl_int CL_API_CALL clGetProgramInfo(cl_program program, cl_program_info name, size_t size, void* value,
                                    size_t* sizeOut) {
  return guard([&] { queryProgram(checked<Program>(program), name, {size, value, sizeOut}); });
}

cl_int CL_API_CALL clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                                         size_t size, void* value, size_t* sizeOut) {
  return guard([&] {
    auto& program = checked<Program>(handle);
    if (name != CL_PROGRAM_BUILD_STATUS) program.awaitBuild();
    queryBuild(program.buildFor(checked<Device>(device)), name, {size, value, sizeOut});
  });
}
