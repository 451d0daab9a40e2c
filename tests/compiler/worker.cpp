#include "worker.h"

#include "image/serialise.h"

#include <fstream>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace weft::test {

void Worker::SetUp() {
  std::string name = testing::TempDir() + "weft-XXXXXX";
  ASSERT_TRUE(mkdtemp(name.data()));
  directory = name;

  int ends[2];
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
  connection = ends[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  const char* arguments[] = {WEFTC_PATH, "--worker", nullptr};
  // Without an environment, the worker can find no other program.
  char* environment[] = {nullptr};
  int error =
      posix_spawn(&process, WEFTC_PATH, &actions, nullptr, const_cast<char**>(arguments), environment);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  ASSERT_EQ(error, 0);
}

void Worker::TearDown() {
  if (process != 0) hangUp();
  std::filesystem::remove_all(directory);
}

int Worker::hangUp() {
  close(connection);
  int status = -1;
  waitpid(std::exchange(process, 0), &status, 0);
  return status;
}

image::Request Worker::buildOf(const std::string& source, const std::string& options) const {
  image::Request request;
  request.source = source;
  request.options = options;
  request.workingDirectory = directory;
  return request;
}

image::Response Worker::ask(const image::Request& request) const {
  EXPECT_TRUE(image::sendRequest(connection, request));
  std::optional<image::Response> response = image::receiveResponse(connection);
  EXPECT_TRUE(response) << "the worker died";
  return response.value_or(image::Response{});
}

image::Image Worker::imageOf(const image::Request& request) const {
  image::Response response = ask(request);
  EXPECT_EQ(response.status, image::Status::Success);
  EXPECT_EQ(response.log, "");
  std::optional<image::Image> image = image::deserialise(response.image);
  EXPECT_TRUE(image);
  return image.value_or(image::Image{});
}

void Worker::writeFile(const std::string& name, const std::string& content) const {
  std::filesystem::create_directories((directory / name).parent_path());
  std::ofstream(directory / name, std::ios::binary) << content;
}

} // namespace weft::test
