#include "image/protocol.h"

#include <gtest/gtest.h>

#include <sys/resource.h>
#include <sys/socket.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace weft::image {
namespace {

class Protocol : public testing::Test {
protected:
  void SetUp() override { ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0); }
  void TearDown() override {
    for (int end : ends) close(end);
  }
  void closeSecondEnd() { close(std::exchange(ends[1], -1)); }

  int ends[2] = {-1, -1};
};

TEST_F(Protocol, CarriesEveryField) {
  Request request{Action::Link, "-g",  "/home", "text",       {{"a.h", "b"}}, {"x", ""}, {true, {1, 2, 3}},
                  "k",          "cpu", "dumps", "llvm-spirv", true,           "/cache"};
  ASSERT_TRUE(sendRequest(ends[0], request));
  EXPECT_EQ(receiveRequest(ends[1]), request);

  Response response{
      Status::CompilerError, "log", "image", {{"a.h", hashOf("b")}}, {"c.h"}, true, true, "/cache"};
  ASSERT_TRUE(sendResponse(ends[1], response));
  EXPECT_EQ(receiveResponse(ends[0]), response);
}

TEST_F(Protocol, CarriesMoreThanTheSocketHolds) {
  std::string large(8 << 20, 'x');
  std::jthread sender([&] { EXPECT_TRUE(sendFrame(ends[0], large)); });
  EXPECT_TRUE(receiveFrame(ends[1]) == large);
}

TEST_F(Protocol, ReportsAVanishedPeerWithoutASignal) {
  closeSecondEnd();
  EXPECT_FALSE(sendFrame(ends[0], "text"));
  EXPECT_FALSE(receiveFrame(ends[0]));
}

TEST_F(Protocol, RefusesHalfAFrame) {
  ASSERT_TRUE(sendFrame(ends[0], "some text"));
  char start[12];
  ASSERT_EQ(read(ends[1], start, sizeof start), 12);
  ASSERT_EQ(write(ends[1], start, sizeof start), 12);
  shutdown(ends[1], SHUT_WR);
  EXPECT_FALSE(receiveFrame(ends[0]));
}

TEST_F(Protocol, TakesNoMemoryForBytesThatNeverCome) {
  auto peakKib = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  long before = peakKib();
  ASSERT_EQ(write(ends[1], "weft\xff\xff\xff\xffsome", 12), 12);
  closeSecondEnd();
  EXPECT_FALSE(receiveFrame(ends[0]));
  EXPECT_LT(peakKib() - before, 64 << 10);
}

TEST_F(Protocol, RefusesStrayText) {
  ASSERT_EQ(write(ends[1], "warning: something", 18), 18);
  EXPECT_FALSE(receiveFrame(ends[0]));
}

} // namespace
} // namespace weft::image
