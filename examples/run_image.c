// A host program that holds no kernel and needs no compiler. It runs `apply` from each image that is named on
// its command line, on the numbers 0 to 7, and prints the results.
//
//   gcc examples/run_image.c -lOpenCL -o run_image
//   weftc examples/apply.cl -D 'FORMULA=x * x' -o square.weft
//   ./run_image square.weft
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 8 };

static void check(cl_int code, const char* step) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "run_image: cannot %s (OpenCL error %d)\n", step, code);
  exit(1);
}

static unsigned char* readFile(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  unsigned char* bytes = length >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length + 1) : NULL;
  if (!bytes) {
    perror(path);
    exit(1);
  }
  *size = fread(bytes, 1, length, file);
  fclose(file);
  return bytes;
}

static cl_program loadImage(cl_context context, cl_device_id device, const char* path) {
  size_t size;
  cl_int code;
  unsigned char* image = readFile(path, &size);
  cl_program program =
      clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char**)&image, NULL, &code);
  free(image);
  check(code, "read the file as an image");
  // This only loads the image's code, unless none of it suits the CPU.
  if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) {
    static char log[1 << 16];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    fprintf(stderr, "%s: %s", path, log);
    exit(1);
  }
  return program;
}

static void apply(cl_context context, cl_command_queue queue, cl_program program) {
  float values[COUNT] = {0, 1, 2, 3, 4, 5, 6, 7};
  size_t count = COUNT;
  cl_int code;
  cl_kernel kernel = clCreateKernel(program, "apply", &code);
  check(code, "find the kernel 'apply'");
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &code);
  check(code, "make a buffer");
  check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "pass the buffer");
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "launch the kernel");
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL),
        "read the results");
  for (int i = 0; i < COUNT; ++i) printf("%g%c", values[i], i + 1 < COUNT ? ' ' : '\n');
  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
}

int main(int argc, char** argv) {
  if (argc < 2) {
    fputs("usage: run_image IMAGE...\n", stderr);
    return 2;
  }
  cl_platform_id platform;
  cl_device_id device;
  cl_int code;
  check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), "find a CPU device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  check(code, "make a context");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
  check(code, "make a queue");
  for (int i = 1; i < argc; ++i) {
    cl_program program = loadImage(context, device, argv[i]);
    apply(context, queue, program);
    clReleaseProgram(program);
  }
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
