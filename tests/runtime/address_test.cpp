// cl_ext_buffer_device_address.
#include "support/device_address.h"

namespace weft::test {
namespace {

class AddressTest : public OpenClTest {};

TEST_F(AddressTest, OnlyBuffersThatAskForOneHaveAnAddress) {
  Owned buffer = addressedBuffer(context, std::vector<int>(64));
  cl_buffer_region region{128, 4};
  Owned part = create(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  EXPECT_EQ(query<cl_ulong>(clGetMemObjectInfo, part, deviceAddressQuery),
            query<cl_ulong>(clGetMemObjectInfo, buffer, deviceAddressQuery) + 128);
  EXPECT_EQ(clGetMemObjectInfo(upload(std::vector{1}), deviceAddressQuery, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
}

TEST_F(AddressTest, ALaunchHoldsTheBuffersThatItHasByAddress) {
  Owned kernel = makeKernel("kernel void k(global int* out, global int* direct, ulong other) { *out = "
                            "*direct + *(global int*)other; }");
  std::array buffers{addressedBuffer(context, {1, 2, 3}), addressedBuffer(context, {40})};
  std::atomic<int> gone = 0;
  for (cl_mem buffer : buffers)
    check(clSetMemObjectDestructorCallback(
        buffer, [](cl_mem, void* count) { ++*static_cast<std::atomic<int>*>(count); }, &gone));
  Owned out = upload(std::vector{0});
  setArguments(kernel, out);
  check(setDeviceAddress(platform, kernel, 1,
                         query<cl_ulong>(clGetMemObjectInfo, buffers[0], deviceAddressQuery) + 8));
  auto other = query<cl_ulong>(clGetMemObjectInfo, buffers[1], deviceAddressQuery);
  check(clSetKernelArg(kernel, 2, sizeof other, &other));
  check(clSetKernelExecInfo(kernel, deviceAddressesInfo, sizeof other, &other));
  Owned gate = create(clCreateUserEvent, context);
  cl_event handle = gate;
  check(clEnqueueBarrierWithWaitList(queue, 1, &handle, nullptr));
  check(enqueue(kernel, {{1}}));
  for (Owned<cl_mem>& buffer : buffers) buffer.reset();
  EXPECT_EQ(gone, 0);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(download<int>(out), std::vector{43});
  EXPECT_EQ(gone, 2);
}

} // namespace
} // namespace weft::test
