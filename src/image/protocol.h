// What the runtime and `weftc --worker` say to each other.
//
// The worker's standard input is a stream socket, on which it answers each request with one response. It
// exits when the socket closes. If the socket closes instead of answering, the worker has died.
#pragma once

#include "base/hash.h"
#include "image/image.h"

#include <optional>
#include <string_view>

namespace weft::image {

enum class Action : uint8_t {
  /// `source` becomes an executable with native code for this host.
  Build,
  /// `source`, which may include `headers`, becomes an object.
  Compile,
  /// `images` become an executable as for `Build`, or a library if the options have `-create-library`.
  Link,
  /// The one executable in `images` is returned with its native code replaced by code for this host. The
  /// image's own options apply.
  Specialise,
};

/// An embedded header, as given to clCompileProgram.
struct Header {
  std::string name;
  std::string source;

  bool operator==(const Header&) const = default;
};

struct Request {
  Action action = Action::Build;
  std::string options;
  /// What relative paths start from.
  std::string workingDirectory;
  std::string source;
  std::vector<Header> headers;
  /// Serialised images.
  std::vector<std::string> images;
  /// What native code is specialised on.
  Variant variant;
  /// If not empty, the only kernel that gets native code.
  std::string kernel;
  /// The CPU that "this host" means, as from `exactTarget`; if empty, the worker's own. `--target` in
  /// `options` comes first.
  std::string target;
  /// If not empty, where the worker also writes the source, the IR, the assembly and the report.
  std::string dumpDirectory;
  /// If not empty, `source` is SPIR-V, and this is the program that translates it.
  std::string translator;
  /// As the option `--fpga`.
  bool isForFpga = false;
  /// Where the runtime would keep the source for debuggers. It counts only in a build with `-g`.
  std::string sourceFolder{};
  /// If not zero, a CPU's kernels may be deferred once optimising them all would take more than this, in
  /// about microseconds of CPU time.
  uint64_t allowance = 0;
  /// The device's version of OpenCL is 3.this.
  uint32_t openClMinor = 0;

  bool operator==(const Request&) const = default;
};

enum class Status : uint8_t {
  Success,
  InvalidOptions,
  /// A fault in the user's source or images.
  ProgramError,
  /// The compiler itself failed or crashed.
  CompilerError,
};

struct FileRead {
  std::string path;
  Hash content;

  bool operator==(const FileRead&) const = default;
};

struct Response {
  Status status = Status::Success;
  std::string log;
  /// Serialised; empty on failure.
  std::string image;
  /// The same request gives the same result for as long as these files keep their contents and nothing, not
  /// even a directory, appears at a path in `filesMissing`. A relative path starts from the request's working
  /// directory, which matters in no other way.
  std::vector<FileRead> filesRead;
  std::vector<std::string> filesMissing;
  /// False after a failure, and when the result depends on something else, such as `__TIME__`.
  bool cacheable = false;
  /// The worker takes no further request.
  bool workerExits = false;
  /// That of the request, if the debugging information names it.
  std::string sourceFolder{};

  bool operator==(const Response&) const = default;
};

std::string encode(const Request& request);
std::string encode(const Response& response);
std::optional<Request> decodeRequest(std::string_view bytes);
std::optional<Response> decodeResponse(std::string_view bytes);

/// Sends `bytes` after their length. Returns false if the peer has gone. Raises no SIGPIPE, and is safe in a
/// signal handler.
bool sendFrame(int socket, std::string_view bytes);

/// Waits for a frame. Returns nothing if the peer has gone or sends something else.
std::optional<std::string> receiveFrame(int socket);

inline bool sendRequest(int socket, const Request& request) { return sendFrame(socket, encode(request)); }
inline bool sendResponse(int socket, const Response& response) { return sendFrame(socket, encode(response)); }
std::optional<Request> receiveRequest(int socket);
std::optional<Response> receiveResponse(int socket);

} // namespace weft::image
