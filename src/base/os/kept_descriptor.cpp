#include "base/os/kept_descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace weft {

KeptDescriptor::KeptDescriptor(Descriptor file) {
  if (file && file.get() <= STDERR_FILENO)
    file = Descriptor(fcntl(file.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return;
  file_ = std::move(file);
  device_ = status.st_dev;
  inode_ = status.st_ino;
}

KeptDescriptor& KeptDescriptor::operator=(KeptDescriptor other) noexcept {
  // The same file may have been opened again under the same number.
  if (file_.get() == other.file_.get()) file_.leak();
  std::swap(file_, other.file_);
  std::swap(device_, other.device_);
  std::swap(inode_, other.inode_);
  return *this;
}

KeptDescriptor::~KeptDescriptor() {
  if (get() < 0) file_.leak();
}

int KeptDescriptor::get() const {
  struct stat status{};
  bool isSame =
      file_ && fstat(file_.get(), &status) == 0 && status.st_dev == device_ && status.st_ino == inode_;
  return isSame ? file_.get() : -1;
}

} // namespace weft
