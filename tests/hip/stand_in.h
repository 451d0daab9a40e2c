// How tests steer and watch the stand-in for libamdhip64.
//
// It has three cards: a gfx90a, a gfx1100, and a gfx942 with XNACK; `STAND_IN_XNACK` gives that to all. It
// checks each call, and does a stream's work only when somebody asks about it. It runs no GPU code: a test
// says what each launch does.
#pragma once

#include "hip/code_object.h"

#include <array>
#include <functional>
#include <memory>

#pragma GCC visibility push(default)

extern "C" {
int hipGetDevice(int* number);
int hipSetDevice(int number);
}

namespace weft::test::hip {

struct Launch {
  std::string name;
  int card;
  std::shared_ptr<const CodeObject> module;
  KernelCode code;
  std::array<uint32_t, 3> blocks;
  std::array<uint32_t, 3> threads;
  uint32_t localBytes;
  std::vector<std::byte> arguments;
};

/// `action` does the work of each launch from now on, and returns the nanoseconds for the cards' clock.
void onLaunch(std::function<uint64_t(const Launch&)> action);
/// For that action. The host cannot use a card's addresses themselves. Throws unless the memory is allocated,
/// and open to the launch's card.
std::byte* reach(const Launch& launch, uint64_t address, size_t size);

/// While this is set, each stream stops before its next launch.
void holdLaunches(bool holds);
/// The next call of the function gives `error`, and does nothing.
void failNext(const std::string& function, int error);
/// The calls of a function since `restart`. `bytes copied` counts too.
size_t count(const std::string& function);
/// Whether a block of HIP's starts there.
bool isAllocated(uint64_t address);
/// Forgets counts, failures and the action. Returns the mistakes that callers have made.
std::vector<std::string> restart();

} // namespace weft::test::hip

#pragma GCC visibility pop
