#include "base/os/sockets.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace weft {
namespace {

/// Repeats `transfer`, which is `send` or `recv`, until all of `size` has passed.
template <class Transfer, class Byte>
bool transferAll(Transfer transfer, int socket, Byte* bytes, size_t size, int flags) {
  while (size > 0) {
    ssize_t count = transfer(socket, bytes, size, flags);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes += count;
    size -= count;
  }
  return true;
}

} // namespace

std::array<Descriptor, 2> socketPair(uint64_t patienceSeconds) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return {Descriptor(), Descriptor()};
  timeval patience{.tv_sec = static_cast<time_t>(patienceSeconds), .tv_usec = 0};
  for (int direction : {SO_SNDTIMEO, SO_RCVTIMEO})
    setsockopt(ends[0], SOL_SOCKET, direction, &patience, sizeof patience);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool isSocket(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 && S_ISSOCK(status.st_mode);
}

bool sendAll(int socket, std::span<const char> bytes) {
  return transferAll(::send, socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

bool receiveAll(int socket, std::span<char> bytes) {
  return transferAll(::recv, socket, bytes.data(), bytes.size(), 0);
}

bool hasNews(int socket, int milliseconds) {
  pollfd news{.fd = socket, .events = POLLIN, .revents = 0};
  return poll(&news, 1, milliseconds) > 0;
}

bool awaitHangUp(int socket) {
  pollfd watched{socket, 0, 0};
  return TEMP_FAILURE_RETRY(poll(&watched, 1, -1)) >= 0;
}

void hangUp(int socket) { shutdown(socket, SHUT_RDWR); }

} // namespace weft
