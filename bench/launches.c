// The cost of launching a tiny kernel from C, on the first device of the first platform.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { Launches = 100000, Items = 64, Recorded = 100 };

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

// The functions of cl_khr_command_buffer that are the same in all its drafts.
typedef void* Create(cl_uint, const cl_command_queue*, const void*, cl_int*);
typedef cl_int Record(void*, cl_command_queue, const void*, cl_kernel, cl_uint, const size_t*, const size_t*,
                      const size_t*, cl_uint, const cl_uint*, cl_uint*, void*);
typedef cl_int Finalize(void*);
typedef cl_int Enqueue(cl_uint, cl_command_queue*, void*, cl_uint, const cl_event*, cl_event*);

static const size_t items = Items;

static double timeLaunches(cl_command_queue queue, cl_kernel kernel, int finishes) {
  double start = microseconds();
  for (int i = 0; i < Launches; ++i) {
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
    if (finishes) clFinish(queue);
  }
  clFinish(queue);
  return (microseconds() - start) / Launches;
}

static double timeReplays(cl_platform_id platform, cl_command_queue queue, cl_kernel kernel) {
  Create* create = clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandBufferKHR");
  Record* record = clGetExtensionFunctionAddressForPlatform(platform, "clCommandNDRangeKernelKHR");
  Finalize* finalize = clGetExtensionFunctionAddressForPlatform(platform, "clFinalizeCommandBufferKHR");
  Enqueue* enqueue = clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueCommandBufferKHR");
  void* commands = create(1, &queue, NULL, NULL);
  for (int i = 0; i < Recorded; ++i)
    record(commands, NULL, NULL, kernel, 1, NULL, &items, NULL, 0, NULL, NULL, NULL);
  finalize(commands);
  double start = microseconds();
  for (int i = 0; i < Launches / Recorded; ++i) {
    enqueue(0, NULL, commands, 0, NULL, NULL);
    clFinish(queue);
  }
  return (microseconds() - start) / Launches;
}

int main(void) {
  // The second does the same work, but the compiler cannot tell that it is brief.
  const char* source = "kernel void bump(global int* x, int n) { x[get_global_id(0)] += n; }"
                       "kernel void loop(global int* x, int n) { while (n--) x[get_global_id(0) ^ n] += 1; }";
  const char* names[] = {"bump", "loop"};
  const int one = 1;
  static char extensions[1 << 16];
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL);
  int replays = strstr(extensions, "cl_khr_command_buffer") != NULL;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);

  for (int i = 0; i < 2; ++i) {
    int counts[Items] = {0};
    cl_kernel kernel = clCreateKernel(program, names[i], NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof counts, counts, NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clSetKernelArg(kernel, 1, sizeof one, &one);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL);
    clFinish(queue);

    double queued = timeLaunches(queue, kernel, 0);
    double finished = timeLaunches(queue, kernel, 1);
    double replayed = replays ? timeReplays(platform, queue, kernel) : 0;
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof counts, counts, 0, NULL, NULL);
    if (counts[0] != (2 + replays) * Launches + 1) return fputs("the launches failed\n", stderr), 1;
    printf("%s: queued launch %.2f us, launch and finish %.2f us", names[i], queued, finished);
    if (replays) printf(", replayed launch %.3f us", replayed);
    putchar('\n');
  }
}
