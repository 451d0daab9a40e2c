// Launches the kernel of a stored image once, on memory that lives in files, for `fuzz --launcher`.
//
//   launch_image IMAGE KERNEL GLOBAL LOCAL OFFSET ARGUMENT...
//
// Sizes are lists such as "8 4", and may be empty. An argument is `local BYTES`, `value FILE`, or
// `buffer FILE FIRST BYTES`: a part of a file, which is mapped between inaccessible pages and changed in
// place.
#include "support/opencl_fixture.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <sstream>

namespace weft::test {
namespace {

constexpr size_t guardBytes = 65536;

std::string contentOf(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<size_t> sizesIn(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<size_t>(words), {}};
}

char* mapBetweenGuards(const std::string& path) {
  size_t size = std::filesystem::file_size(path);
  void* area = mmap(nullptr, size + 2 * guardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (area != MAP_FAILED)
    area = mmap(static_cast<char*>(area) + guardBytes, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                open(path.c_str(), O_RDWR), 0);
  if (area == MAP_FAILED) throw std::runtime_error("cannot map " + path);
  return static_cast<char*>(area);
}

class Launcher : public OpenClTest {
public:
  explicit Launcher(std::vector<std::string> words) : words_(std::move(words)) {}

  void TestBody() override {
    std::string image = contentOf(next());
    size_t size = image.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(image.data());
    Owned program = create(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, nullptr);
    if (build(program) != CL_SUCCESS) throw std::runtime_error(buildLog(program));
    Owned kernel = create(clCreateKernel, program, next().c_str());
    Range range{sizesIn(next()), sizesIn(next()), sizesIn(next())};
    for (cl_uint index = 0; position_ < words_.size(); ++index) check(setNextArgument(kernel, index));
    check(enqueue(kernel, range));
    check(clFinish(queue));
  }

private:
  const std::string& next() { return words_.at(position_++); }

  cl_int setNextArgument(cl_kernel kernel, cl_uint index) {
    const std::string& kind = next();
    if (kind == "local") return clSetKernelArg(kernel, index, std::stoul(next()), nullptr);
    if (kind == "value") {
      std::string value = contentOf(next());
      return clSetKernelArg(kernel, index, value.size(), value.data());
    }
    // Arguments that overlap must do so in their addresses too, which kernels compare.
    const std::string& file = next();
    char*& start = mappings_[file];
    if (!start) start = mapBetweenGuards(file);
    char* data = start + std::stoul(next());
    cl_mem buffer =
        buffers_.emplace_back(create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, std::stoul(next()), data));
    return clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void*>(&buffer));
  }

  std::vector<std::string> words_;
  size_t position_ = 0;
  std::map<std::string, char*> mappings_;
  std::vector<Owned<cl_mem>> buffers_;
};

} // namespace
} // namespace weft::test

int main(int count, char** words) {
  try {
    weft::test::Launcher({words + 1, words + count}).TestBody();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
