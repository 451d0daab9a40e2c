#include "devices/cpu/code_file.h"

#include "image/hash.h"
#include "runtime/cache_folder.h"
#include "runtime/fork_safe_mutex.h"

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <set>

namespace weft::cpu {
namespace {

/// A process that loads one program over and over must not fill the disk.
constexpr int mostCopies = 16;

/// Requires `forkSafeMutex<CodeFile>`.
std::set<std::string>& claims() {
  // Never destroyed: programs may be released while the process exits.
  static auto* names = new std::set<std::string>;
  return *names;
}

/// Null if the name is taken.
const std::string* claim(std::string name) {
  std::lock_guard lock(forkSafeMutex<CodeFile>());
  auto [entry, isNew] = claims().insert(std::move(name));
  return isNew ? &*entry : nullptr;
}

/// Null if all copies are taken.
const std::string* claimCopy(const std::string& stem) {
  for (int copy = 0; copy < mostCopies; ++copy)
    if (const std::string* name = claim(stem + '-' + std::to_string(copy) + ".so")) return name;
  return nullptr;
}

/// On a network, a file that another machine deletes is taken from under the code that runs from it.
bool isLocal(const std::string& folder) {
  constexpr uint32_t lustre = 0x0BD00BD0;
  constexpr uint32_t gpfs = 0x47504653;
  constexpr uint32_t beegfs = 0x19830326;
  constexpr std::array<uint32_t, 9> remote{
      NFS_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC, CEPH_SUPER_MAGIC,
      AFS_SUPER_MAGIC, FUSE_SUPER_MAGIC, lustre,           gpfs,
      beegfs};
  struct statfs system{};
  return statfs(folder.c_str(), &system) == 0 &&
         std::ranges::count(remote, static_cast<uint32_t>(system.f_type)) == 0;
}

/// A debugger would take "self" to mean itself, and `getpid` may count in another namespace than /proc.
std::string processFolder() {
  std::array<char, 32> number{};
  bool isKnown = readlink("/proc/self", number.data(), number.size() - 1) > 0;
  return std::string("/proc/") + (isKnown ? number.data() : "self");
}

} // namespace

CodeFile CodeFile::inCache(std::string_view library) {
  std::string folder = cacheSubfolder("code");
  if (folder.empty() || !isLocal(folder)) return {};
  CodeFile file;
  file.claim_.reset(claimCopy("weft-" + image::hashOf(library).hex()));
  if (!file.claim_) return {};
  file.path_ = folder + '/' + *file.claim_;
  if (!publishFile(file.path_, library)) return {};
  return file;
}

CodeFile CodeFile::inMemory(std::string_view library) {
  CodeFile file;
  if (!mayGrowFileTo(library.size())) return {};
  Descriptor memory(memfd_create("weft-program", MFD_CLOEXEC));
  if (!memory || !writeAll(memory, library)) return {};
  file.memory_ = KeptDescriptor(std::move(memory));
  if (!file.memory_) return {};
  // If the application has closed an earlier file with this number, the linker still knows that one's path.
  for (std::string folder = processFolder() + "/fd/"; !file.claim_; folder += '/')
    file.claim_.reset(claim(folder + std::to_string(file.memory_.get())));
  file.path_ = *file.claim_;
  return file;
}

void CodeFile::Release::operator()(const std::string* name) const {
  std::lock_guard lock(forkSafeMutex<CodeFile>());
  claims().erase(claims().find(*name));
}

} // namespace weft::cpu
