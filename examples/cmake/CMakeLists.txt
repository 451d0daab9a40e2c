# A project that compiles its kernel at build time. Its host then needs no compiler.
#
#   cmake -S . -B build && cmake --build build && build/run_image build/square.weft
cmake_minimum_required(VERSION 3.21)
project(Square LANGUAGES C)

find_package(OpenCL REQUIRED)
find_package(Weft REQUIRED)

weft_add_image(square SOURCES ../apply.cl DEFINITIONS "FORMULA=x * x")

add_executable(run_image ../run_image.c)
target_link_libraries(run_image PRIVATE OpenCL::OpenCL)
