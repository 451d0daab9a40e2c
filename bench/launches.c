// The cost of launching a tiny kernel from C, on the first device of the first platform.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <time.h>

enum { Launches = 100000, Items = 64 };

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

int main(void) {
  const char* source = "kernel void bump(global int* x) { x[get_global_id(0)] += 1; }";
  int counts[Items] = {0};
  size_t items = Items;
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "bump", NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof counts, counts, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
  clFinish(queue);

  double each[2];
  for (int finishes = 0; finishes < 2; ++finishes) {
    double start = microseconds();
    for (int i = 0; i < Launches; ++i) {
      clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
      if (finishes) clFinish(queue);
    }
    clFinish(queue);
    each[finishes] = (microseconds() - start) / Launches;
  }
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof counts, counts, 0, NULL, NULL);
  if (counts[0] != 2 * Launches + 1) return fputs("the launches failed\n", stderr), 1;
  printf("queued launch %.2f us, launch and finish %.2f us\n", each[0], each[1]);
}
