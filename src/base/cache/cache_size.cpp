#include "base/cache/cache_size.h"

#include "base/arithmetic.h"
#include "base/cache/cache_folder.h"
#include "base/limits.h"
#include "base/os/files.h"

#include <algorithm>
#include <filesystem>
#include <vector>

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t blockBytes = 4096;
/// This file has a byte for each block in the cache. Appending is atomic, so processes keep count with no
/// lock, and list the cache only when it is full.
constexpr const char* tallyName = "/.blocks";

uint64_t blocksFor(uint64_t bytes) { return std::max<uint64_t>(divideUp(bytes, blockBytes), 1); }

/// A file, or the folder with one program's source.
struct Item {
  fs::path path;
  uint64_t blocks = 0;
  std::pair<int64_t, int64_t> lastUse;
};

/// Whether `name` is `prefix` and a hash, and then perhaps a copy's number or a draft's suffix.
bool isOurs(std::string_view name, std::string_view prefix) {
  constexpr size_t hashLength = 32;
  constexpr size_t draftSuffixLength = 7;
  if (!name.starts_with(prefix)) return false;
  name.remove_prefix(prefix.size());
  if (std::min(name.find_first_not_of("0123456789abcdef"), name.size()) != hashLength) return false;
  name.remove_prefix(hashLength);
  return name.empty() || (prefix.empty() ? name.starts_with('.') && name.size() == draftSuffixLength
                                         : name.find(".so") != std::string_view::npos);
}

/// Other processes add and delete meanwhile, so errors only end the list.
template <class Visit>
void forEachIn(const fs::path& folder, Visit visit) {
  std::error_code error;
  for (fs::directory_iterator next(folder, error), end; !error && next != end; next.increment(error))
    visit(*next);
}

void measure(const fs::path& path, Item& item) {
  std::optional<FileStatus> status = statusOf(path, /*followsLink=*/false);
  if (!status) return;
  item.blocks += blocksFor(status->size);
  item.lastUse = std::max(item.lastUse, status->modified);
  if (status->isFolder) forEachIn(path, [&](const fs::path& inner) { measure(inner, item); });
}

std::vector<Item> listItems(const fs::path& cache) {
  std::vector<Item> items;
  auto add = [&](const fs::path& folder, std::string_view prefix, fs::file_type type) {
    forEachIn(folder, [&](const fs::directory_entry& entry) {
      std::error_code ignored;
      if (isOurs(entry.path().filename().native(), prefix) && entry.symlink_status(ignored).type() == type)
        measure(entry.path(), items.emplace_back(Item{.path = entry.path(), .lastUse = {}}));
    });
  };
  add(cache, "", fs::file_type::regular);
  add(cache / "code", "weft-", fs::file_type::regular);
  add(cache / "source", "", fs::file_type::directory);
  return items;
}

/// Returns the blocks that remain. Room is made for many more files, so that listing is rare.
uint64_t trim(const fs::path& cache, uint64_t mostBlocks) {
  std::vector<Item> items = listItems(cache);
  uint64_t blocks = 0;
  for (const Item& item : items) blocks += item.blocks;
  std::ranges::sort(items, {}, &Item::lastUse);
  for (const Item& item : items) {
    if (blocks <= mostBlocks / 4 * 3) break;
    std::error_code error;
    fs::remove_all(item.path, error);
    if (!error) blocks -= item.blocks;
  }
  return blocks;
}

uint64_t sizeOf(const Descriptor& file) { return statusOf(file.get()).value_or(FileStatus()).size; }

} // namespace

void noteCacheGrowth(uint64_t bytes) {
  std::string cache = cacheFolder();
  uint64_t mostBlocks = limits::cache.value() / blockBytes;
  Descriptor tally = openFile(cache + tallyName, OpenMode::AppendPrivately);
  uint64_t before = sizeOf(tally);
  // The file may have come with a folder.
  uint64_t added = blocksFor(bytes) + 1;
  // An empty tally may be new to a cache that is not.
  if (before != 0 && before + added <= mostBlocks && mayGrowFileTo(before + added) &&
      writeAll(tally, std::string(added, '\0')))
    return;
  uint64_t blocks = trim(cache, mostBlocks);
  // Others may have added files that the list missed.
  blocks += std::max(sizeOf(tally), before) - before;
  resizeFile(tally.get(), mayGrowFileTo(blocks) ? blocks : 0);
}

} // namespace weft
