// One N-body step, shared between the CPU and a GPU in one context. Each device writes its own part of the
// result, and Weft moves the bytes to wherever they are needed.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { Bodies = 32768, OnCpu = Bodies / 32, Skipped = 77 };

static const char* source =
    "kernel void step(global float4* next, global const float4* bodies, int count, int first) {\n"
    "  float4 self = bodies[first + get_global_id(0)];\n"
    "  float3 pull = 0;\n"
    "  for (int j = 0; j < count; ++j) {\n"
    "    float3 d = bodies[j].xyz - self.xyz;\n"
    "    float inverse = rsqrt(dot(d, d) + 0.01f);\n"
    "    pull += bodies[j].w * inverse * inverse * inverse * d;\n"
    "  }\n"
    "  next[get_global_id(0)] = (float4)(self.xyz + 1e-5f * pull, self.w);\n"
    "}\n";

static float bodies[Bodies][4], next[Bodies][4];

static void check(cl_int code) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL error %d\n", code);
  exit(1);
}

static int is_right(int i) {
  double pull = 0;
  for (int j = 0; j < Bodies; ++j) {
    double x = bodies[j][0] - bodies[i][0], y = bodies[j][1] - bodies[i][1], z = bodies[j][2] - bodies[i][2];
    pull += bodies[j][3] * x * pow(x * x + y * y + z * z + 0.01, -1.5);
  }
  return fabs(bodies[i][0] + 1e-5 * pull - next[i][0]) < 1e-4;
}

int main(void) {
  for (int i = 0; i < 4 * Bodies; ++i) bodies[i / 4][i % 4] = (float)rand() / (float)RAND_MAX;
  cl_platform_id platform;
  cl_device_id devices[2];
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &devices[0], NULL));
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &devices[1], NULL) != CL_SUCCESS)
    return puts("There is no GPU."), Skipped;
  cl_context context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, "step", NULL);
  cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof bodies, bodies, NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof next, NULL, NULL);

  cl_command_queue queues[2];
  cl_event done[2];
  for (int d = 0; d < 2; ++d) {
    cl_int count = Bodies, first = d == 0 ? 0 : OnCpu;
    size_t share = d == 0 ? OnCpu : Bodies - OnCpu;
    cl_buffer_region region = {first * sizeof next[0], share * sizeof next[0]};
    cl_mem part = clCreateSubBuffer(out, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    queues[d] = clCreateCommandQueue(context, devices[d], 0, NULL);
    check(clSetKernelArg(kernel, 0, sizeof part, &part));
    check(clSetKernelArg(kernel, 1, sizeof in, &in));
    check(clSetKernelArg(kernel, 2, sizeof count, &count));
    check(clSetKernelArg(kernel, 3, sizeof first, &first));
    check(clEnqueueNDRangeKernel(queues[d], kernel, 1, NULL, &share, NULL, 0, NULL, &done[d]));
    check(clFlush(queues[d]));
  }
  check(clEnqueueReadBuffer(queues[0], out, CL_TRUE, 0, sizeof next, next, 2, done, NULL));

  int wrong = 0;
  for (int i = 0; i < Bodies; i += 101) wrong += !is_right(i);
  printf("%d bodies moved on the CPU and %d on the GPU; %d samples are wrong\n", OnCpu, Bodies - OnCpu, wrong);
  return wrong != 0;
}
