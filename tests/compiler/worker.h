// A fixture that talks to a real `weftc --worker`.
#pragma once

#include "image/protocol.h"

#include <gtest/gtest.h>

#include <filesystem>

namespace weft::test {

class Worker : public testing::Test {
protected:
  void SetUp() override;
  void TearDown() override;

  /// A request to build `source`, from `directory`.
  image::Request buildOf(const std::string& source, const std::string& options = "") const;
  image::Response ask(const image::Request& request) const;
  /// The image of a request that must succeed with an empty log.
  image::Image imageOf(const image::Request& request) const;
  void writeFile(const std::string& name, const std::string& content) const;
  /// Closes the socket, and returns the worker's wait status.
  int hangUp();

  std::filesystem::path directory;
  int connection = -1;

private:
  pid_t process = 0;
};

} // namespace weft::test
