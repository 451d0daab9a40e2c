// The smallest whole host: builds a kernel from source, computes y = a * x + y, and checks the result.
//
//   cc saxpy.c -lOpenCL -o saxpy && ./saxpy
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1 << 16 };

static const char* source = "kernel void saxpy(global float* y, global const float* x, float a) {\n"
                            "  size_t i = get_global_id(0);\n"
                            "  y[i] += a * x[i];\n"
                            "}\n";

static void check(cl_int code, const char* step) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "saxpy: cannot %s (OpenCL error %d)\n", step, code);
  exit(1);
}

int main(void) {
  static float x[COUNT], y[COUNT];
  for (int i = 0; i < COUNT; ++i) x[i] = (float)i, y[i] = 1;
  const float a = 2;
  const size_t count = COUNT;

  cl_platform_id platform;
  cl_device_id device;
  cl_int code;
  char name[256];
  check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
  check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL), "name the platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "find a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  check(code, "make a context");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
  check(code, "make a queue");

  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the program");
  cl_kernel kernel = clCreateKernel(program, "saxpy", NULL);
  cl_mem xs = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, x, &code);
  check(code, "make a buffer");
  cl_mem ys = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, &code);
  check(code, "make a buffer");
  check(clSetKernelArg(kernel, 0, sizeof ys, &ys), "pass y");
  check(clSetKernelArg(kernel, 1, sizeof xs, &xs), "pass x");
  check(clSetKernelArg(kernel, 2, sizeof a, &a), "pass a");
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "launch the kernel");
  check(clEnqueueReadBuffer(queue, ys, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL), "read the result");

  int wrong = 0;
  for (int i = 0; i < COUNT; ++i) wrong += y[i] != a * x[i] + 1;
  printf("%s computed %d values, of which %d are wrong\n", name, COUNT, wrong);
  clReleaseMemObject(xs);
  clReleaseMemObject(ys);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return wrong != 0;
}
