// Assembles a boundary-element matrix under MPI. Each rank computes a block of rows, and the first gathers
// them and writes them to a file as floats.
//
//   mpirun -n 2 bem_mpi single_layer.cl matrix.bin
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include "sphere.h"

#include <CL/opencl.hpp>
#include <fstream>
#include <iostream>
#include <mpi.h>

namespace {

constexpr int levels = 4;

cl_float3 toFloat3(double x, double y, double z) {
  return {{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), 0}};
}

std::vector<float> assembleRows(const char* path, const std::vector<Triangle>& mesh, int first, int rows) {
  if (rows == 0) return {};
  std::vector<cl_float3> vertices, rule;
  for (const Triangle& triangle : mesh)
    for (Point p : triangle) vertices.push_back(toFloat3(p.x, p.y, p.z));
  rule.reserve(quadratureRule.size());
  for (QuadratureNode node : quadratureRule) rule.push_back(toFloat3(node.u, node.v, node.weight));

  // The ranks' sources and options are the same, so one rank compiles for all that share its cache.
  std::ifstream file(path);
  if (!file) throw std::runtime_error(std::string("cannot read ") + path);
  cl::Program program(std::string(std::istreambuf_iterator<char>(file), {}));
  program.build(("-DNODES=" + std::to_string(rule.size())).c_str());

  std::vector<float> block(rows * mesh.size());
  cl::Buffer result(CL_MEM_WRITE_ONLY, block.size() * sizeof(float));
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, cl_int> singleLayer(program, "single_layer");
  singleLayer({cl::NDRange(0, first), cl::NDRange(mesh.size(), rows), cl::NullRange}, result,
              cl::Buffer(vertices.begin(), vertices.end(), /*readOnly=*/true),
              cl::Buffer(rule.begin(), rule.end(), /*readOnly=*/true), mesh.size());
  cl::copy(result, block.begin(), block.end());
  return block;
}

void run(const char* kernelPath, const char* outputPath) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<Triangle> mesh = triangulateSphere(levels);
  int count = static_cast<int>(mesh.size());
  std::vector<int> starts(ranks), sizes(ranks);
  for (int r = 0; r < ranks; ++r) {
    starts[r] = count * r / ranks * count;
    sizes[r] = count * (r + 1) / ranks * count - starts[r];
  }

  std::vector<float> block = assembleRows(kernelPath, mesh, starts[rank] / count, sizes[rank] / count);
  std::cout << "Rank " + std::to_string(rank) + " has " + std::to_string(sizes[rank] / count) + " rows and " +
                   std::to_string(cl::Device::getDefault().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()) +
                   " compute units\n";
  std::vector<float> matrix(rank == 0 ? count * count : 0);
  MPI_Gatherv(block.data(), sizes[rank], MPI_FLOAT, matrix.data(), sizes.data(), starts.data(), MPI_FLOAT, 0,
              MPI_COMM_WORLD);
  if (rank != 0) return;

  std::ofstream output(outputPath, std::ios::binary);
  output.write(reinterpret_cast<const char*>(matrix.data()), std::ssize(matrix) * sizeof(float));
  if (!output.flush()) throw std::runtime_error(std::string("cannot write ") + outputPath);
  std::cout << "Potential of a unit charge density: " << meanPotential(mesh, {matrix.begin(), matrix.end()})
            << " (1 on the exact sphere)\n";
}

} // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  if (argc != 3) throw std::runtime_error("give the path of single_layer.cl, and a file for the matrix");
  run(argv[1], argv[2]);
  return MPI_Finalize();
} catch (const std::exception& error) {
  std::cerr << "bem_mpi: " << error.what() << '\n';
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
