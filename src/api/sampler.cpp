#include "runtime/objects/sampler.h"
#include "api/entry.h"

namespace weft {
namespace {

Sampler::Modes checkedModes(cl_sampler_properties isNormalised, cl_sampler_properties addressing,
                            cl_sampler_properties filter) {
  require(isNormalised <= CL_TRUE, CL_INVALID_VALUE);
  require(addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE);
  require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE);
  return {static_cast<cl_bool>(isNormalised), static_cast<cl_addressing_mode>(addressing),
          static_cast<cl_filter_mode>(filter)};
}

Sampler::Modes checkedModes(const std::vector<cl_sampler_properties>& properties) {
  Sampler::Modes modes;
  for (size_t i = 0; i + 1 < properties.size(); i += 2) {
    cl_sampler_properties value = properties[i + 1];
    switch (properties[i]) {
    case CL_SAMPLER_NORMALIZED_COORDS: modes = checkedModes(value, modes.addressing, modes.filter); break;
    case CL_SAMPLER_ADDRESSING_MODE: modes = checkedModes(modes.isNormalised, value, modes.filter); break;
    case CL_SAMPLER_FILTER_MODE: modes = checkedModes(modes.isNormalised, modes.addressing, value); break;
    default: throw Error(CL_INVALID_VALUE);
    }
  }
  return modes;
}

void querySampler(const Sampler& sampler, cl_sampler_info name, InfoWriter out) {
  switch (name) {
  case CL_SAMPLER_REFERENCE_COUNT: return out.write<cl_uint>(sampler.referenceCount());
  case CL_SAMPLER_CONTEXT: return out.write<cl_context>(&sampler.context());
  case CL_SAMPLER_NORMALIZED_COORDS: return out.write<cl_bool>(sampler.modes().isNormalised);
  case CL_SAMPLER_ADDRESSING_MODE: return out.write<cl_addressing_mode>(sampler.modes().addressing);
  case CL_SAMPLER_FILTER_MODE: return out.write<cl_filter_mode>(sampler.modes().filter);
  case CL_SAMPLER_PROPERTIES: return out.writeArray<cl_sampler_properties>(sampler.properties());
  default: throw Error(CL_INVALID_VALUE);
  }
}

} // namespace
} // namespace weft

using namespace weft;

cl_sampler CL_API_CALL clCreateSamplerWithProperties(cl_context handle, const cl_sampler_properties* list,
                                                     cl_int* errcode) {
  return createGuard(errcode, [&] {
    auto& context = checked<Context>(handle);
    require(context.someDeviceHas(&abi::OptionalParts::images), CL_INVALID_OPERATION);
    auto properties = copyProperties(list, CL_INVALID_VALUE);
    return toHandle(makeRef<Sampler>(context, checkedModes(properties), properties));
  });
}

cl_sampler CL_API_CALL clCreateSampler(cl_context handle, cl_bool isNormalised, cl_addressing_mode addressing,
                                       cl_filter_mode filter, cl_int* errcode) {
  return createGuard(errcode, [&] {
    auto& context = checked<Context>(handle);
    require(context.someDeviceHas(&abi::OptionalParts::images), CL_INVALID_OPERATION);
    return toHandle(makeRef<Sampler>(context, checkedModes(isNormalised != CL_FALSE, addressing, filter),
                                     std::vector<cl_sampler_properties>()));
  });
}

cl_int CL_API_CALL clRetainSampler(cl_sampler sampler) { return retainHandle<Sampler>(sampler); }

cl_int CL_API_CALL clReleaseSampler(cl_sampler sampler) { return releaseHandle<Sampler>(sampler); }

cl_int CL_API_CALL clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t size, void* value,
                                    size_t* sizeOut) {
  return guard([&] { querySampler(checked<Sampler>(sampler), name, {size, value, sizeOut}); });
}
