#include "devices/fpga/simulation/dram.h"

namespace weft::fpga {
namespace {

constexpr size_t mostBursts = 128;
constexpr uint32_t wordCredit = 100;
/// So many words go one way before the other has its turn.
constexpr uint32_t longestRun = 16;

bool isOf(const AddressSpace::Window& window, const image::ModelUnit& unit) {
  return unit.kernel == window.kernel || unit.kernel == image::ModelUnit::anyKernel;
}

} // namespace

Dram::AddressPins::AddressPins(const Chip& chip, const std::string& prefix)
    : id(chip.pin(prefix + "id")), address(chip.pin(prefix + "addr")), length(chip.pin(prefix + "len")),
      valid(chip.pin(prefix + "valid")), ready(chip.pin(prefix + "ready")) {}

Dram::Dram(const Chip& chip, const image::Model& model, const Conditions& conditions,
           const AddressSpace& space)
    : model_(model), conditions_(conditions), space_(space), bus_(model.busBytes), chance_(conditions.seed),
      ar_(chip, "m_axi_ar"), aw_(chip, "m_axi_aw"), rid_(chip.pin("m_axi_rid")),
      rdata_(chip.pin("m_axi_rdata", bus_)), rvalid_(chip.pin("m_axi_rvalid")),
      wdata_(chip.pin("m_axi_wdata", bus_)), wstrb_(chip.pin("m_axi_wstrb", bus_ / 8)),
      wvalid_(chip.pin("m_axi_wvalid")), wready_(chip.pin("m_axi_wready")), bid_(chip.pin("m_axi_bid")),
      bvalid_(chip.pin("m_axi_bvalid")), banks_(conditions.banks) {}

void Dram::reset() {
  reads_.clear();
  writes_.clear();
  complete_ = 0;
  fault.clear();
  for (const Pin* pin : {&rvalid_, &bvalid_, &wready_, &ar_.ready, &aw_.ready}) pin->set(false);
  rid_.setNumber(0);
  bid_.setNumber(0);
}

void Dram::drive() {
  ++now_;
  ar_.ready.set(reads_.size() < mostBursts && !chance_.stalls());
  aw_.ready.set(writes_.size() < mostBursts && !chance_.stalls());
  bool isShared = conditions_.percent != 0;
  credit_ = std::min(credit_ + conditions_.percent, 2 * wordCredit - 1);
  bool hasCredit = !isShared || credit_ >= wordCredit;
  bool mayWrite = hasCredit && complete_ < writes_.size() && wvalid_ && !chance_.stalls();
  rvalid_.set(false);
  if (hasCredit && !(isShared && mayWrite && writesFirst_) && !chance_.stalls()) answerRead();
  wready_.set(mayWrite && !(isShared && rvalid_));
  if (isShared && (rvalid_ || wready_)) {
    credit_ -= wordCredit;
    if (++run_ % longestRun == 0) writesFirst_ = !writesFirst_;
  }
  answerWrite();
}

void Dram::observe() {
  if (ar_.valid && ar_.ready) {
    Burst& burst = reads_.emplace_back(accept(ar_));
    schedule(burst);
    // Memory may be read at any time before the data comes.
    if (chance_.below(2)) burst.data.resize(burst.words * bus_);
    for (uint32_t word = 0; word * bus_ < burst.data.size(); ++word)
      fetch(burst, word, &burst.data[word * bus_]);
  }
  if (aw_.valid && aw_.ready) writes_.push_back(accept(aw_));
  if (!wvalid_ || !wready_) return;
  Burst& burst = writes_[complete_];
  for (std::span<const std::byte> part : {wdata_.bytes().first(bus_), wstrb_.bytes().first(bus_ / 8)})
    burst.data.insert(burst.data.end(), part.begin(), part.end());
  if (++burst.done != burst.words) return;
  schedule(burst);
  ++complete_;
}

Dram::Burst Dram::accept(const AddressPins& pins) const {
  return {pins.id.number(), pins.address.number(), pins.length.number() + 1};
}

void Dram::schedule(Burst& burst) {
  uint64_t row = burst.address / conditions_.rowBytes;
  Bank& bank = banks_[row % banks_.size()];
  uint64_t start = conditions_.percent ? std::max(now_, bank.freeAt) : now_;
  if (std::exchange(bank.row, row) != row) start += conditions_.miss;
  bank.freeAt = start + burst.words;
  burst.due = start + conditions_.latency + chance_.below(conditions_.latency + 8);
}

std::deque<Dram::Burst>::iterator Dram::chooseDue(std::deque<Burst>& bursts) {
  if (bursts.empty()) return bursts.end();
  auto chosen = std::ranges::find(bursts, bursts[chance_.below(bursts.size())].id, &Burst::id);
  return chosen->due <= now_ ? chosen : bursts.end();
}

void Dram::answerRead() {
  auto burst = chooseDue(reads_);
  if (burst == reads_.end()) return;
  if (burst->data.empty())
    fetch(*burst, burst->done, rdata_.bytes().data());
  else
    std::memcpy(rdata_.bytes().data(), &burst->data[burst->done * bus_], bus_);
  rid_.setNumber(burst->id);
  rvalid_.set(true);
  if (++burst->done == burst->words) reads_.erase(burst);
}

void Dram::answerWrite() {
  auto burst = chooseDue(writes_);
  bvalid_.set(burst != writes_.end());
  if (!bvalid_) return;
  commit(*burst);
  bid_.setNumber(burst->id);
  writes_.erase(burst);
  --complete_;
}

void Dram::fetch(const Burst& burst, uint32_t word, std::byte* target) {
  const image::ModelUnit& unit = model_.readers.at(burst.id);
  uint64_t begin = burst.address + word * bus_;
  uint64_t end = begin + bus_;
  std::memset(target, 0, bus_);
  bool isNear = false;
  for (const AddressSpace::Window& window : space_.windows()) {
    if (!isOf(window, unit)) continue;
    isNear |= begin < window.end + unit.overreach && end + unit.overreach > window.begin;
    if (uint64_t from = std::max(begin, window.begin), to = std::min(end, window.end); from < to)
      std::memcpy(target + (from - begin), window.data + (from - window.begin), to - from);
  }
  if (!isNear) reportStray(unit, "reads", begin);
}

void Dram::commit(const Burst& burst) {
  const image::ModelUnit& unit = model_.writers.at(burst.id);
  const AddressSpace::Window* window = nullptr;
  for (uint32_t word = 0; word < burst.words; ++word) {
    const std::byte* data = &burst.data[word * (bus_ + bus_ / 8)];
    for (size_t index = 0; index < bus_; ++index) {
      if ((data[bus_ + index / 8] >> index % 8 & std::byte{1}) == std::byte{0}) continue;
      uint64_t address = burst.address + word * bus_ + index;
      auto holds = [&](const AddressSpace::Window& own) {
        return address >= own.begin && address < own.end && isOf(own, unit);
      };
      if (!window || !holds(*window)) {
        auto found = std::ranges::find_if(space_.windows(), holds);
        if (found == space_.windows().end()) return reportStray(unit, "writes", address);
        window = &*found;
      }
      window->data[address - window->begin] = data[index];
    }
  }
}

void Dram::reportStray(const image::ModelUnit& unit, const char* verb, uint64_t address) {
  if (!fault.empty()) return;
  bool isKnown = unit.kernel < model_.kernels.size();
  fault =
      (isKnown ? "kernel '" + model_.kernels[unit.kernel].name + "' " : std::string("an atomic operation ")) +
      verb + " outside its buffers";
  if (!unit.buffer.empty()) fault += ", through '" + unit.buffer + "'";
  if (unit.line) fault += " at " + unit.file + ":" + std::to_string(unit.line);
  auto distanceTo = [&](const AddressSpace::Window& window) {
    return !isOf(window, unit)      ? UINT64_MAX
           : address < window.begin ? window.begin - address
                                    : address - window.end;
  };
  auto nearest = std::ranges::min_element(space_.windows(), {}, distanceTo);
  if (nearest == space_.windows().end() || !isOf(*nearest, unit)) return;
  fault += ": at offset " + std::to_string(static_cast<int64_t>(address - nearest->begin)) +
           " of one that has " + std::to_string(nearest->end - nearest->begin) + " bytes";
}

} // namespace weft::fpga
