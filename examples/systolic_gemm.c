// Runs systolic_gemm.cl on an FPGA device, and checks its product against the host's.
//
//   aoc -march=emulator systolic_gemm.cl -o systolic_gemm.aocx
//   WEFT_DEVICES=fpga systolic_gemm systolic_gemm.aocx
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 128 };
static float matrices[3][N][N];
static unsigned char image[1 << 22];
static cl_int status;

static void check(cl_int code) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL error %d\n", code);
  exit(1);
}

static cl_program load(cl_context context, cl_device_id device, FILE* file) {
  size_t size = fread(image, 1, sizeof image, file);
  const unsigned char* bytes = image;
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, NULL, &status);
  check(status);
  if (clBuildProgram(program, 0, NULL, "", NULL, NULL) != CL_SUCCESS) {
    static char text[1 << 16];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    fputs(text, stderr);
    exit(1);
  }
  return program;
}

int main(int argc, char** argv) {
  FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  if (!file) return fputs("usage: systolic_gemm IMAGE\n", stderr), 2;
  for (int m = 0; m < 2; ++m)
    for (int i = 0; i < N * N; ++i) matrices[m][i / N][i % N] = (float)rand() / (float)RAND_MAX - 0.5f;

  cl_platform_id platform;
  cl_device_id device;
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status);
  cl_program program = load(context, device, file);

  // The kernels wait for each other, so each has a queue of its own.
  const char* names[] = {"feed_a", "feed_b", "drain"};
  cl_command_queue queue = NULL;
  cl_mem buffer = NULL;
  for (int i = 0; i < 3; ++i) {
    cl_int n = N, width = N / 16;
    queue = clCreateCommandQueue(context, device, 0, NULL);
    buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof matrices[i], matrices[i], NULL);
    cl_kernel kernel = clCreateKernel(program, names[i], NULL);
    check(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    check(clSetKernelArg(kernel, 1, sizeof n, &n));
    check(clSetKernelArg(kernel, 2, sizeof width, &width));
    check(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    check(clFlush(queue));
  }
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof matrices[2], matrices[2], 0, NULL, NULL));

  int wrong = 0;
  for (int i = 0; i < N * N; ++i) {
    double sum = 0;
    for (int k = 0; k < N; ++k) sum += (double)matrices[0][i / N][k] * matrices[1][i % N][k];
    wrong += !(fabs(matrices[2][i / N][i % N] - sum) < 1e-4);
  }
  printf("%d of %d elements differ from the host's\n", wrong, N * N);
  return wrong != 0;
}
