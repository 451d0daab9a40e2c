// Runs half2.cl from a stored image, as an app on a phone would, and checks each result.
//
//   weftc examples/half2.cl --target=aarch64 --target=aarch64:cortex-a76 -o half2.weft
//   ./run_half2 half2.weft
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_half.h>

#include <stdio.h>
#include <stdlib.h>

enum { PAIRS = 500 };

static void check(cl_int code, const char* step) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "run_half2: cannot %s (OpenCL error %d)\n", step, code);
  exit(1);
}

static cl_half toHalf(double value) { return cl_half_from_double(value, CL_HALF_RTE); }

int main(int argc, char** argv) {
  static unsigned char image[1 << 20];
  FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (!file) {
    fputs("usage: run_half2 IMAGE, where IMAGE is a file that can be read\n", stderr);
    return 2;
  }
  size_t size = fread(image, 1, sizeof image, file);
  fclose(file);

  cl_platform_id platform;
  cl_device_id device;
  cl_int code;
  check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "find a CPU device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  check(code, "make a context");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
  check(code, "make a queue");
  const unsigned char* bytes = image;
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, NULL, &code);
  check(code, "read the file as an image");
  check(clBuildProgram(program, 1, &device, "", NULL, NULL), "load the image's code");
  cl_kernel kernel = clCreateKernel(program, "scale_and_shift", &code);
  check(code, "find the kernel");

  cl_half values[2 * PAIRS];
  cl_half scale[2] = {toHalf(0.3), toHalf(7.1)};
  cl_half shift[2] = {toHalf(1.5), toHalf(-0.2)};
  for (int i = 0; i < 2 * PAIRS; ++i) values[i] = toHalf(i);
  size_t count = PAIRS;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &code);
  check(code, "make a buffer");
  check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "pass the buffer");
  check(clSetKernelArg(kernel, 1, sizeof scale, scale), "pass the scale");
  check(clSetKernelArg(kernel, 2, sizeof shift, shift), "pass the shift");
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "launch the kernel");
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL),
        "read the results");

  int right = 0;
  for (int i = 0; i < 2 * PAIRS; ++i)
    right += values[i] == toHalf((double)i * cl_half_to_float(scale[i % 2]) + cl_half_to_float(shift[i % 2]));
  printf("%d of %d results are exact to the last bit of a half\n", right, 2 * PAIRS);
  return right != 2 * PAIRS;
}
