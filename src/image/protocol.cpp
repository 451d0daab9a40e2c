#include "image/protocol.h"

#include "base/os/sockets.h"
#include "image/schema.h"

#include <algorithm>
#include <cerrno>

namespace weft::image {
namespace {

struct FrameHeader {
  uint32_t magic;
  uint32_t size;
};

constexpr uint32_t frameMagic = 0x74666577;
constexpr size_t firstPartBytes = 256 << 10;

template <class Message>
std::optional<Message> decodeMessage(std::string_view bytes) {
  Message message;
  if (!wire::decode(bytes, message)) return std::nullopt;
  return message;
}

} // namespace

std::string encode(const Request& request) { return wire::encode(request); }
std::string encode(const Response& response) { return wire::encode(response); }
std::optional<Request> decodeRequest(std::string_view bytes) { return decodeMessage<Request>(bytes); }
std::optional<Response> decodeResponse(std::string_view bytes) { return decodeMessage<Response>(bytes); }

bool sendFrame(int socket, std::string_view bytes) {
  if (bytes.size() > UINT32_MAX) return false;
  FrameHeader header{frameMagic, static_cast<uint32_t>(bytes.size())};
  return sendAll(socket, {reinterpret_cast<const char*>(&header), sizeof header}) && sendAll(socket, bytes);
}

std::optional<std::string> receiveFrame(int socket) {
  FrameHeader header{};
  if (!receiveAll(socket, {reinterpret_cast<char*>(&header), sizeof header})) return std::nullopt;
  if (header.magic != frameMagic) return std::nullopt;
  // Memory follows what has arrived, not what the header promises.
  std::string bytes;
  for (size_t have = 0; have < header.size; have = bytes.size()) {
    bytes.resize(std::min<size_t>(header.size, std::max(4 * have, firstPartBytes)));
    if (!receiveAll(socket, std::span(bytes).subspan(have))) return std::nullopt;
  }
  return bytes;
}

std::optional<Request> receiveRequest(int socket) {
  std::optional<std::string> frame = receiveFrame(socket);
  return frame ? decodeRequest(*frame) : std::nullopt;
}

std::optional<Response> receiveResponse(int socket) {
  std::optional<std::string> frame = receiveFrame(socket);
  return frame ? decodeResponse(*frame) : std::nullopt;
}

} // namespace weft::image
