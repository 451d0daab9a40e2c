#include "runtime/memory/address_users.h"

#include <bit>
#include <limits>

namespace weft {
namespace {

int levelOf(const AddressHull& hull) { return static_cast<int>(std::bit_width(hull.low() ^ hull.high())); }

uintptr_t lowBits(int count) {
  return count == 0 ? 0 : UINTPTR_MAX >> (std::numeric_limits<uintptr_t>::digits - count);
}

} // namespace

void AddressUsers::remove(User& user) {
  if (user.older) user.older->newer = user.newer;
  (user.newer ? user.newer->older : newest_) = user.older;
  // Memory may have run out between the two insertions.
  if (!byLow_.empty()) {
    byLow_.erase({levelOf(user.hull), user.hull.low(), &user});
    byHigh_.erase({levelOf(user.hull), user.hull.high(), &user});
  }
  if (!user.held || !user.older) return;
  if (user.older->held)
    user.older->held->splice(user.older->held->end(), *user.held);
  else
    user.older->held = std::move(user.held);
}

void AddressUsers::indexNewUsers() {
  User* oldest = nullptr;
  for (User* user = newest_; user && !user->isIndexed; user = user->older) oldest = user;
  for (User* user = oldest; user; user = user->newer) {
    byLow_.emplace(levelOf(user->hull), user->hull.low(), user);
    byHigh_.emplace(levelOf(user->hull), user->hull.high(), user);
    user->isIndexed = true;
  }
}

std::vector<Event*> AddressUsers::find(uintptr_t start, size_t size, size_t most) {
  indexNewUsers();
  std::vector<Event*> commands;
  auto collect = [&](const std::set<Key>& index, int level, uintptr_t first, uintptr_t last) {
    for (auto key = index.lower_bound({level, first, nullptr}); key != index.end(); ++key) {
      auto [ownLevel, address, user] = *key;
      if (ownLevel != level || address > last || commands.size() == most) return;
      commands.push_back(user->command);
    }
  };
  // A pointer just past a block counts as one of the block's.
  uintptr_t end = start + size;
  for (auto next = byLow_.begin(); next != byLow_.end();) {
    int level = std::get<0>(*next);
    uintptr_t rangeFirst = start & ~lowBits(level);
    uintptr_t rangeLast = start | lowBits(level);
    if (start - rangeFirst <= lowBits(level) / 2) {
      // Every hull in the range around `start` ends after it.
      collect(byLow_, level, rangeFirst, end);
    } else {
      // Every one begins before it.
      collect(byHigh_, level, start, rangeLast);
      collect(byLow_, level, start, end);
    }
    next = byLow_.lower_bound({level + 1, 0, nullptr});
  }
  return commands;
}

void AddressUsers::holdForAll(std::shared_ptr<void> storage) {
  if (!newest_) return;
  if (!newest_->held) newest_->held = std::make_unique<Held>();
  newest_->held->push_back(std::move(storage));
}

} // namespace weft
