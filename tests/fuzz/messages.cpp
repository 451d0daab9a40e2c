// Reads the input as a request, as a response, and as what arrives on a worker's socket.
#include "fuzz/mutate.h"

#include <sys/socket.h>
#include <unistd.h>

namespace weft::fuzz {
namespace {

using namespace image;

Request sampleRequest() {
  return {.action = Action::Link,
          .options = "-g",
          .workingDirectory = "/",
          .source = "kernel void k() {}",
          .headers = {{"a.h", "b"}},
          .images = {"x", ""},
          .variant = {.wideIds = true, .localSize = {1, 2, 3}},
          .kernel = "k",
          .target = "cpu",
          .dumpDirectory = "dump",
          .translator = "llvm-spirv"};
}

Response sampleResponse() {
  return {Status::ProgramError, "log", "image", {{"a.h", hashOf("b")}}, {"c.h"}, true, true};
}

/// What `receive` gets from a peer that writes with `send`, and then goes.
template <class Send, class Receive>
auto pass(Send send, Receive receive) {
  int ends[2];
  expect(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "there is a socket");
  send(ends[0]);
  close(ends[0]);
  auto received = receive(ends[1]);
  close(ends[1]);
  return received;
}

void exercise(std::string_view bytes) {
  auto sendFramed = [&](int socket) { sendFrame(socket, bytes); };
  if (std::optional<Request> request = pass(sendFramed, receiveRequest))
    expect(decodeRequest(encode(*request)) == request, "a request survives a round trip");
  if (std::optional<Response> response = pass(sendFramed, receiveResponse))
    expect(decodeResponse(encode(*response)) == response, "a response survives a round trip");

  auto sendBare = [&](int socket) { send(socket, bytes.data(), bytes.size(), 0); };
  if (std::optional<std::string> frame = pass(sendBare, receiveFrame))
    expect(bytes.substr(8).starts_with(*frame), "a frame holds what followed its header");
}

} // namespace
} // namespace weft::fuzz

using namespace weft::fuzz;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's.
extern "C" [[gnu::visibility("default")]] size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                                                         size_t capacity, unsigned seed) {
  return seed % 2 ? mutateRecord(data, size, capacity, seed / 2, sampleRequest)
                  : mutateRecord(data, size, capacity, seed / 2, sampleResponse);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  exercise(textOf(data, size));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
