// Which unfinished commands may use a block of shared memory.
#pragma once

#include "runtime/memory/shared_memory.h"

#include <list>
#include <memory>
#include <set>
#include <tuple>
#include <vector>

namespace weft {

class Event;

/// The unfinished commands of one context that were given addresses. Adding and removing one takes a few
/// stores, and they are indexed only when somebody asks. Every function requires `graphMutex`.
class AddressUsers {
public:
  /// The bytes of blocks that have been freed.
  using Held = std::list<std::shared_ptr<void>>;

  /// A part of the command.
  struct User {
    Event* command = nullptr;
    AddressHull hull;
    User* older = nullptr;
    User* newer = nullptr;
    bool isIndexed = false;
    /// Kept until this command and all older ones have ended.
    std::unique_ptr<Held> held;
  };

  void add(User& user) {
    user.older = std::exchange(newest_, &user);
    if (user.older) user.older->newer = &user;
  }
  /// What is left in `user.held` is no longer needed.
  void remove(User& user);

  /// The commands that may use the block, up to `most` of them.
  std::vector<Event*> find(uintptr_t start, size_t size, size_t most);
  /// Keeps `storage` until all the commands that are here now have ended.
  void holdForAll(std::shared_ptr<void> storage);

private:
  /// A centred interval tree, laid flat. A hull's level is the number of low bits in which its ends differ,
  /// so it lies within an aligned range of that many bits, and covers that range's middle.
  using Key = std::tuple<int, uintptr_t, User*>;

  void indexNewUsers();

  User* newest_ = nullptr;
  std::set<Key> byLow_;
  std::set<Key> byHigh_;
};

} // namespace weft
