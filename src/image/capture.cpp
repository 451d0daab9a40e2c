#include "image/capture.h"

#include "image/capture_schema.h"

#include <algorithm>
#include <cstring>

namespace weft::image {
namespace {

constexpr std::string_view captureMagic = "\x89WCAP\r\n\x1a";

struct Trailer {
  uint64_t recordBytes;
  Hash hash;
};

template <class T>
std::string_view bytesIn(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

bool liesWithin(uint64_t offset, uint64_t size, uint64_t whole) {
  return offset <= whole && size <= whole - offset;
}

bool isConsistent(const Capture& capture) {
  return capture.dimensions >= 1 && capture.dimensions <= 3 &&
         std::ranges::all_of(
             capture.memories,
             [](const CapturedMemory& memory) { return memory.before.size == memory.after.size; }) &&
         std::ranges::all_of(capture.arguments, [&](const CapturedArgument& argument) {
           if (argument.memory == 0) return argument.declared.kind != ArgumentKind::Image;
           return argument.memory <= capture.memories.size() &&
                  liesWithin(argument.offset, argument.size,
                             capture.memories[argument.memory - 1].before.size);
         });
}

} // namespace

bool CaptureWriter::open(const std::string& path) {
  file_ = openFile(path, OpenMode::Replace);
  return file_ && append(captureMagic) && append(bytesIn(captureVersion));
}

bool CaptureWriter::append(std::string_view bytes) {
  if (!mayGrowFileTo(size_ + bytes.size()) || !writeAt(file_.get(), size_, bytes)) return false;
  size_ += bytes.size();
  return true;
}

bool CaptureWriter::add(std::string_view bytes, FileBlock& block) {
  Hash hash = hashOf(bytes);
  if (block.size == bytes.size() && block.hash == hash) return true;
  block = {size_, bytes.size(), hash};
  return append(bytes);
}

bool CaptureWriter::addRecord(const Capture& capture) {
  std::string record = wire::encode(capture);
  if (!append(record) || !append(bytesIn(Trailer{record.size(), hashOf(record)}))) return false;
  wholeSize_ = size_;
  return true;
}

bool CaptureWriter::rollBack() {
  size_ = wholeSize_;
  return resizeFile(file_.get(), size_) && size_ != 0;
}

std::optional<Capture> readCapture(std::string_view file, std::string& error) {
  auto refuse = [&](const char* reason) {
    error = reason;
    return std::nullopt;
  };
  constexpr const char* damaged = "the capture is damaged or truncated";
  if (!file.starts_with(captureMagic)) return refuse("not a Weft capture");
  uint32_t version = 0;
  Trailer trailer{};
  if (file.size() < captureMagic.size() + sizeof version + sizeof trailer) return refuse(damaged);
  std::memcpy(&version, &file[captureMagic.size()], sizeof version);
  if (version == 0) return refuse(damaged);
  if (version > captureVersion) return refuse("the capture is damaged, or needs a newer release of Weft");
  size_t end = file.size() - sizeof trailer;
  std::memcpy(&trailer, &file[end], sizeof trailer);
  if (trailer.recordBytes > end) return refuse(damaged);
  std::string_view record = file.substr(end - trailer.recordBytes, trailer.recordBytes);
  if (hashOf(record) != trailer.hash) return refuse(damaged);
  Capture capture;
  if (!wire::decode(record, capture) || !isConsistent(capture)) return refuse("the capture is malformed");
  for (const CapturedMemory& memory : capture.memories)
    for (const FileBlock& block : {memory.before, memory.after})
      if (!liesWithin(block.offset, block.size, end) || hashOf(bytesOf(block, file)) != block.hash)
        return refuse(damaged);
  return capture;
}

} // namespace weft::image
