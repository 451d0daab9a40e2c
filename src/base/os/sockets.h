#pragma once

#include "base/os/files.h"

#include <array>
#include <span>

namespace weft {

/// The two ends of a stream. The first gives up on a transfer that stalls for `patienceSeconds`. Empty, with
/// `errno` set, if the system refuses.
std::array<Descriptor, 2> socketPair(uint64_t patienceSeconds);
bool isSocket(int file);

/// Both are false if the peer has gone. They raise no SIGPIPE, and are safe in a signal handler.
bool sendAll(int socket, std::span<const char> bytes);
bool receiveAll(int socket, std::span<char> bytes);

/// Whether bytes, or the stream's end, arrive within that time.
bool hasNews(int socket, int milliseconds);
/// False if the socket cannot be watched.
bool awaitHangUp(int socket);
void hangUp(int socket);

} // namespace weft
