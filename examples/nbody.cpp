// Follows a star and a ring of dust for half an orbit, with the Khronos C++ bindings.
//
//   c++ -std=c++20 nbody.cpp -lOpenCL -o nbody && ./nbody nbody.cl
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <cmath>
#include <fstream>
#include <iostream>
#include <numbers>

int main(int argc, char** argv) try {
  constexpr int count = 2048, steps = 200;
  constexpr float step = std::numbers::pi_v<float> / steps;
  std::vector<cl_float4> bodies{{{0, 0, 0, 1}}}, velocities{{}};
  for (int i = 1; i < count; ++i) {
    float x = std::cos(static_cast<float>(i)), y = std::sin(static_cast<float>(i));
    bodies.push_back({{x, y, 0, 1e-10F}});
    velocities.push_back({{-y, x, 0, 0}});
  }

  std::ifstream file(argc > 1 ? argv[1] : "nbody.cl");
  if (!file) throw std::runtime_error("cannot read the kernels; give the path of nbody.cl");
  cl::Program program(std::string(std::istreambuf_iterator<char>(file), {}), /*build=*/true);
  cl::KernelFunctor<cl::Buffer, cl::Buffer, float> kick(program, "kick"), drift(program, "drift");
  cl::Buffer b(bodies.begin(), bodies.end(), /*readOnly=*/false);
  cl::Buffer v(velocities.begin(), velocities.end(), /*readOnly=*/false);
  for (int i = 0; i < steps; ++i) {
    kick({cl::NDRange(count)}, v, b, i == 0 ? step / 2 : step);
    drift({cl::NDRange(count)}, b, v, step);
  }
  cl::copy(b, bodies.begin(), bodies.end());

  int arrived = 0;
  for (int i = 1; i < count; ++i)
    arrived += std::hypot(bodies[i].s[0] + std::cos(i), bodies[i].s[1] + std::sin(i)) < 0.01;
  std::cout << arrived << " of " << count - 1 << " grains are opposite where they started\n";
  return arrived == count - 1 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "nbody: " << error.what() << '\n';
  return 1;
}
