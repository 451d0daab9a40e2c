#include "image/profile.h"

#include "base/os/private_files.h"
#include "image/profile_schema.h"
#include "image/serialise.h"

#include <cstring>
#include <filesystem>

namespace weft::image::profile {

Sheet::Sheet(const std::string& folder, std::string_view kind, std::string_view record, size_t figures) {
  // Zeros are written, since a store to a hole would end the process if the disk were full.
  std::string bytes((1 + figures) * sizeof(uint64_t), '\0');
  uint64_t count = figures;
  std::memcpy(bytes.data(), &count, sizeof count);
  size_t mapped = bytes.size();
  wire::writeNumber(bytes, record.size());
  bytes += record;
  Descriptor file = makeTemporaryFile(folder + '/' + std::string(kind) + '.');
  if (file && writeAll(file, bytes)) pages_ = Pages::ofFile(file.get(), mapped);
}

std::string identityOf(std::string_view binary) { return hashOf(binary.substr(0, envelopeBytes)).hex(); }

template <class Record>
std::string bytesOf(const Record& record) {
  return wire::encode(record);
}

template <class Record>
std::vector<Filled<Record>> read(const std::string& folder) {
  std::vector<Filled<Record>> sheets;
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(folder, ignored)) {
    if (file.path().stem() != Record::kind) continue;
    std::string bytes = readFile(file.path()).value_or("");
    uint64_t count = 0;
    bytes.copy(reinterpret_cast<char*>(&count), sizeof count);
    if (count >= bytes.size() / sizeof count) continue;
    Filled<Record> sheet;
    sheet.figures.resize(count);
    bytes.copy(reinterpret_cast<char*>(sheet.figures.data()), count * sizeof count, sizeof count);
    std::string_view rest = std::string_view(bytes).substr((1 + count) * sizeof count);
    if (auto record = wire::takeBlock(rest); record && wire::decode<Record>(*record, sheet))
      sheets.push_back(std::move(sheet));
  }
  return sheets;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it names a type.
#define WEFT_RECORD(Record)                                                                                  \
  template std::string bytesOf(const Record&);                                                               \
  template std::vector<Filled<Record>> read(const std::string&)
// NOLINTEND(bugprone-macro-parentheses)
WEFT_RECORD(Process);
WEFT_RECORD(Program);
WEFT_RECORD(Build);
WEFT_RECORD(Commands);
WEFT_RECORD(Samples);
WEFT_RECORD(Counts);
WEFT_RECORD(Run);

} // namespace weft::image::profile
