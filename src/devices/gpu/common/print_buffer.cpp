#include "devices/gpu/common/print_buffer.h"

#include "base/arithmetic.h"
#include "host/printf.h"

#include <cstring>

namespace weft::gpu {
namespace {

constexpr size_t wordBytes = sizeof(uint64_t);
/// A record is larger than its text, so this much is needed for the size that the device advertises.
constexpr uint32_t roomBytes = 8 * abi::printfBufferBytes;

bool printRecord(std::span<uint64_t> record) {
  auto* bytes = reinterpret_cast<char*>(record.data());
  auto flaggedCount = static_cast<uint32_t>(record[0] >> 32);
  uint32_t count = flaggedCount & ~abi::isAssertion;
  size_t firstWord = 1 + divideUp(uint64_t{count} * sizeof(abi::PrintfArgument), wordBytes);
  if (firstWord > record.size() || bytes[record.size_bytes() - 1] != '\0') return false;
  std::vector<abi::PrintfArgument> arguments(count);
  std::memcpy(arguments.data(), &bytes[wordBytes], count * sizeof(abi::PrintfArgument));
  size_t word = firstWord;
  for (abi::PrintfArgument& argument : arguments) {
    if (word + argument.count >= record.size()) return false;
    if (argument.kind == abi::PrintfArgument::Kind::Pointer && argument.bits == 0) {
      if (record[word] >= record.size_bytes()) return false;
      record[word] = reinterpret_cast<uintptr_t>(&bytes[record[word]]);
      argument.bits = 64;
    }
    word += argument.count;
  }
  if (word >= record.size()) return false;
  host::printForKernel(&bytes[word * wordBytes], arguments.data(), flaggedCount, &record[firstWord]);
  return true;
}

} // namespace

PrintBuffer::PrintBuffer(Gpu& gpu)
    : gpu_(gpu), address_(gpu.allocate(wordBytes + roomBytes, MemoryKind::Device)) {}

void PrintBuffer::clear(StreamHandle stream) const {
  const Driver& driver = gpu_.driver();
  driver.check(driver.fillWords(address_, 0, (wordBytes + roomBytes) / 4, stream), "preparing for printf");
  driver.check(driver.fillWords(address_ + 4, roomBytes, 1, stream), "preparing for printf");
}

void PrintBuffer::print() const {
  uint32_t used = 0;
  gpu_.download(reinterpret_cast<std::byte*>(&used), address_, sizeof used);
  std::vector<uint64_t> words(std::min(used, roomBytes) / wordBytes);
  if (words.empty()) return;
  gpu_.download(reinterpret_cast<std::byte*>(words.data()), address_ + wordBytes, words.size() * wordBytes);
  printRecords(words);
}

void printRecords(std::span<uint64_t> words) {
  while (!words.empty()) {
    size_t size = static_cast<uint32_t>(words[0]) / wordBytes;
    if (size == 0 || size > words.size() || !printRecord(words.first(size))) return;
    words = words.subspan(size);
  }
}

} // namespace weft::gpu
