// Partitioning devices, and counting references to the parts.
#include "api/platform.h"

#include <bit>

namespace weft {
namespace {

using Property = cl_device_partition_property;

std::vector<Ref<Device>> splitEqually(Device& device, const Property* list) {
  Property total = device.limits().computeUnits;
  Property each = list[1];
  require(each != 0 && list[2] == 0, CL_INVALID_VALUE);
  require(each > 0 && each <= total, CL_INVALID_DEVICE_PARTITION_COUNT);
  require(each < total, CL_DEVICE_PARTITION_FAILED);
  return device.splitByCounts(std::vector<cl_uint>(total / each, each), {list, list + 3});
}

std::vector<Ref<Device>> splitByCounts(Device& device, const Property* list) {
  std::vector<cl_uint> counts;
  Property left = device.limits().computeUnits;
  const Property* next = list + 1;
  for (; *next != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; ++next) {
    require(*next > 0 && *next <= left, CL_INVALID_DEVICE_PARTITION_COUNT);
    left -= *next;
    counts.push_back(*next);
  }
  require(!counts.empty(), CL_INVALID_DEVICE_PARTITION_COUNT);
  // Many programs let the end of the counts end the list too, so what follows is not read.
  std::vector<Property> type(list, next + 1);
  type.push_back(0);
  return device.splitByCounts(counts, type);
}

std::vector<Ref<Device>> splitByDomain(Device& device, const Property* list) {
  cl_device_affinity_domain offered = device.affinityDomains();
  auto domain = static_cast<cl_device_affinity_domain>(list[1]);
  if (domain == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE) {
    require(offered != 0, CL_DEVICE_PARTITION_FAILED);
    // The widest domain has the lowest bit.
    domain = offered & -offered;
  }
  require(std::has_single_bit(domain) && domain & offered && list[2] == 0, CL_INVALID_VALUE);
  return device.splitByDomain(domain, {list[0], static_cast<Property>(domain), 0});
}

std::vector<Ref<Device>> split(Device& device, const Property* list) {
  require(list && device.isDivisible(), CL_INVALID_VALUE);
  switch (list[0]) {
  case CL_DEVICE_PARTITION_EQUALLY: return splitEqually(device, list);
  case CL_DEVICE_PARTITION_BY_COUNTS: return splitByCounts(device, list);
  case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN: return splitByDomain(device, list);
  default: throw Error(CL_INVALID_VALUE);
  }
}

std::vector<Property> partitionSchemes(const Device& device) {
  if (!device.isDivisible()) return {0};
  std::vector<Property> schemes{CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS};
  if (device.affinityDomains() != 0) schemes.push_back(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN);
  return schemes;
}

} // namespace

void queryPartitioning(const Device& device, cl_device_info name, InfoWriter out) {
  switch (name) {
  case CL_DEVICE_PARENT_DEVICE: return out.write<cl_device_id>(device.parent());
  case CL_DEVICE_REFERENCE_COUNT: return out.write<cl_uint>(device.parent() ? device.referenceCount() : 1);
  case CL_DEVICE_PARTITION_TYPE: return out.writeArray<Property>(device.partitionType());
  case CL_DEVICE_PARTITION_PROPERTIES: return out.writeArray<Property>(partitionSchemes(device));
  case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: {
    cl_uint units = device.isDivisible() ? device.limits().computeUnits : 0;
    return out.write<cl_uint>(units > 1 ? units : 0);
  }
  case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: {
    cl_device_affinity_domain domains = device.affinityDomains();
    return out.write<cl_device_affinity_domain>(
        domains != 0 ? domains | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE : 0);
  }
  default: throw Error(CL_INVALID_VALUE);
  }
}

} // namespace weft

using namespace weft;

cl_int CL_API_CALL clCreateSubDevices(cl_device_id device, const cl_device_partition_property* list,
                                      cl_uint capacity, cl_device_id* devices, cl_uint* count) {
  return guard([&] {
    std::vector<Ref<Device>> parts = split(checked<Device>(device), list);
    if (devices) {
      require(capacity >= parts.size(), CL_INVALID_VALUE);
      std::ranges::transform(parts, devices, toHandle<Device>);
    }
    if (count) *count = parts.size();
  });
}

// Root devices are not counted.
cl_int CL_API_CALL clRetainDevice(cl_device_id handle) {
  return guard([&] {
    if (auto& device = checked<Device>(handle); device.parent()) device.retain();
  });
}

cl_int CL_API_CALL clReleaseDevice(cl_device_id handle) {
  return guard([&] {
    if (auto& device = checked<Device>(handle); device.parent()) require(device.release(), CL_INVALID_DEVICE);
  });
}
