#include "host/pool/fresh_pages.h"

#include "base/os/fork_safe_mutex.h"
#include "host/resources.h"

namespace weft::host {
namespace {

constexpr uint64_t memoryPerTouchedByte = 64;
constexpr uint64_t mostTouchedBytes = uint64_t{1} << 30;

class Allowance {
public:
  /// What is taken comes back when `owner` has gone.
  bool take(const std::weak_ptr<const void>& owner, uint64_t bytes) {
    if (bytes > left_)
      std::erase_if(loans_, [&](const auto& loan) {
        bool hasEnded = loan.first.expired();
        if (hasEnded) left_ += loan.second;
        return hasEnded;
      });
    if (bytes > left_) return false;
    loans_.emplace_back(owner, bytes);
    left_ -= bytes;
    return true;
  }

private:
  uint64_t left_ = std::min(usableMemory() / memoryPerTouchedByte, mostTouchedBytes);
  std::vector<std::pair<std::weak_ptr<const void>, uint64_t>> loans_;
};

} // namespace

void touchAhead(const std::shared_ptr<const HostMemory>& memory, ThreadPool& pool) {
  std::span<std::byte> fresh = memory->untouched();
  if (fresh.empty() || pool.size() == 1 || !pool.placement().empty()) return;
  {
    std::lock_guard lock(forkSafeMutex<Allowance>());
    static auto* allowance = new Allowance;
    if (!allowance->take(memory, fresh.size())) return;
  }
  // From the end, since a copy into the buffer may be under way from the start.
  ThreadPool::Chores chores;
  for (size_t begin = 0; begin < fresh.size(); begin += Pages::hugePageBytes)
    chores.emplace_front([owner = std::weak_ptr(memory),
                          page = fresh.subspan(begin, std::min(Pages::hugePageBytes, fresh.size() - begin))] {
      if (std::shared_ptr alive = owner.lock()) Pages::populate(page);
    });
  pool.addChores(std::move(chores));
}

} // namespace weft::host
