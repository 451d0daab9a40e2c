#include "host/pool/placement.h"

#include "base/os/files.h"
#include "base/os/process.h"
#include "base/os/sync.h"
#include "base/os/threads.h"
#include "host/resources.h"

#include <cstring>

namespace weft::host {
namespace {

/// A smaller part is under a huge page, and not worth a thread.
constexpr size_t smallestPart = size_t{2} << 20;

struct Part {
  std::byte* target;
  const std::byte* source;
  size_t size;
  const std::vector<uint32_t>* cpus;
  std::shared_ptr<Semaphore> done;
};

void* copyPart(void* argument) {
  std::unique_ptr<Part> part(static_cast<Part*>(argument));
  confineThread(*part->cpus);
  std::memcpy(part->target, part->source, part->size);
  part->done->post(1);
  return nullptr;
}

} // namespace

Placement placeThreads(std::span<const Cpu> cpus, uint32_t threads, Pinning pinning) {
  auto nodeOf = [](const Cpu& cpu) { return cpu.domains.front(); };
  if (pinning == Pinning::None || cpus.empty()) return {};
  if (pinning == Pinning::Node && nodeOf(cpus.front()) == nodeOf(cpus.back())) return {};
  Placement placement(threads);
  for (size_t thread = 0; thread < threads; ++thread) {
    const Cpu& own = cpus[thread * cpus.size() / threads];
    for (const Cpu& cpu : cpus)
      if (pinning == Pinning::Core ? cpu == own : nodeOf(cpu) == nodeOf(own))
        placement[thread].push_back(cpu.number);
  }
  return placement;
}

Placement placeThreadsOnHost(std::span<const uint32_t> cpus, uint32_t threads) {
  std::string wanted = environmentVariable("WEFT_PIN");
  if (wanted == "none") return {};
  if (wanted == "core") return placeThreads(locateCpus(cpus), threads, Pinning::Core);
  // Most machines have one node, and need not wait for hwloc to say so.
  std::string nodes = readFile("/sys/devices/system/node/online").value_or("");
  if (wanted != "node" && nodes.find_first_of(",-") == std::string::npos) return {};
  return placeThreads(locateCpus(cpus), threads, Pinning::Node);
}

void copyByFirstTouch(std::byte* target, const std::byte* source, size_t size, const Placement& placement) {
  size_t count = std::min(placement.size(), size / smallestPart);
  if (count < 2) return void(std::memcpy(target, source, size));
  auto done = std::make_shared<Semaphore>();
  std::vector<std::unique_ptr<Part>> parts;
  for (size_t i = 0; i < count; ++i) {
    size_t begin = size / count * i;
    parts.push_back(std::make_unique<Part>(target + begin, source + begin,
                                           i + 1 < count ? size / count : size - begin,
                                           &placement[i * placement.size() / count], done));
  }
  for (std::unique_ptr<Part>& owned : parts) {
    Part* part = owned.release();
    if (startDetached("weft-touch", copyPart, part)) continue;
    owned.reset(part);
    std::memcpy(part->target, part->source, part->size);
    done->post(1);
  }
  for (size_t i = 0; i < count; ++i) done->wait();
}

} // namespace weft::host
