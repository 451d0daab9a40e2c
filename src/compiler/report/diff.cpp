#include "compiler/report/diff.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

namespace weft::compiler {
namespace {

struct Access {
  std::string file, source, kind, buffer, pattern, reason, cause, unit;
  int64_t line = 0, bits = 0, itemBits = 0, elements = 1;

  /// Whether the work-items of a vector share one access.
  bool isShared() const { return pattern == "uniform" || bits > itemBits; }
  bool isScattered() const { return pattern == "strided" || pattern == "gather"; }
  std::string describe() const {
    return formatv("{0}, {1} bits{2}{3}", pattern, bits, unit.empty() ? "" : ", ", unit);
  }
};

struct Region {
  std::string reason, cause;
  int64_t width = 1;
};

struct Kernel {
  std::string name, target;
  std::vector<Region> regions;
  std::vector<Access> accesses;
};

bool fromJSON(const json::Value& value, Access& access, json::Path path) {
  json::ObjectMapper fields(value, path);
  if (!fields || !fields.map("bits", access.bits)) return false;
  access.itemBits = access.bits;
  return fields.map("line", access.line) && fields.map("kind", access.kind) &&
         fields.map("pattern", access.pattern) && fields.mapOptional("reason", access.reason) &&
         fields.mapOptional("file", access.file) && fields.mapOptional("source", access.source) &&
         fields.mapOptional("buffer", access.buffer) && fields.mapOptional("itemBits", access.itemBits) &&
         fields.mapOptional("elements", access.elements) && fields.mapOptional("cause", access.cause) &&
         fields.mapOptional("unit", access.unit);
}

bool fromJSON(const json::Value& value, Region& region, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("width", region.width) && fields.mapOptional("reason", region.reason) &&
         fields.mapOptional("cause", region.cause);
}

bool fromJSON(const json::Value& value, Kernel& kernel, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("name", kernel.name) && fields.map("accesses", kernel.accesses) &&
         fields.mapOptional("target", kernel.target) && fields.mapOptional("regions", kernel.regions);
}

Expected<std::vector<Kernel>> parseReport(MemoryBufferRef file) {
  auto fail = [&](Error error) {
    return createStringError("'" + file.getBufferIdentifier() +
                             "' is not a report of --report=json: " + toString(std::move(error)));
  };
  StringRef text = file.getBuffer();
  text.consume_front("\xef\xbb\xbf");
  Expected<json::Value> value = json::parse(text);
  if (!value) return fail(value.takeError());
  json::Path::Root root("report");
  std::vector<Kernel> kernels;
  if (json::ObjectMapper fields(*value, root); !fields || !fields.map("kernels", kernels))
    return fail(root.getError());
  return kernels;
}

/// Calls `visit` with the pairs that the strictest of `tests` match, and then with the rest and a null.
template <class Item>
void pairUp(const std::vector<Item>& before, const std::vector<Item>& after,
            std::initializer_list<bool (*)(const Item&, const Item&)> tests,
            function_ref<void(const Item*, const Item*)> visit) {
  std::vector<const Item*> unpaired(before.size());
  transform(before, unpaired.begin(), [](const Item& item) { return &item; });
  std::vector<const Item*> partners(after.size());
  for (auto matches : tests)
    for (auto [item, partner] : zip(after, partners))
      for (const Item*& old : unpaired)
        if (!partner && old && matches(*old, item)) partner = std::exchange(old, nullptr);
  for (auto [item, partner] : zip(after, partners)) visit(partner, &item);
  for (const Item* old : unpaired)
    if (old) visit(old, nullptr);
}

class Diff {
public:
  explicit Diff(raw_ostream& out) : out(out) {}

  unsigned run(const std::vector<Kernel>& before, const std::vector<Kernel>& after) {
    pairUp<Kernel>(before, after,
                   {[](const Kernel& a, const Kernel& b) { return a.name == b.name && a.target == b.target; },
                    [](const Kernel& a, const Kernel& b) { return a.name == b.name; }},
                   [&](const Kernel* old, const Kernel* now) { compare(old, now); });
    out << (changes == 0 ? "No changes.\n" : formatv("Changes: {0}. Losses: {1}.\n", changes, losses).str());
    return losses;
  }

private:
  void tell(bool isLoss, const Twine& text) {
    ++changes;
    losses += isLoss;
    out << (isLoss ? "LOST    " : "changed ") << kernel << ": " << text << '\n';
  }

  void compare(const Kernel* old, const Kernel* now) {
    kernel = (now ? now : old)->name;
    if (!old || !now) return tell(false, now ? "a new kernel" : "the kernel is gone");
    if (old->target != now->target) tell(false, "target " + old->target + " -> " + now->target);
    compareRegions(old->regions, now->regions);
    // Lines move, so an access is known by its buffer and by the text of its line.
    pairUp<Access>(old->accesses, now->accesses,
                   {[](const Access& a, const Access& b) {
                      return std::tie(a.kind, a.buffer, a.source, a.pattern, a.bits) ==
                             std::tie(b.kind, b.buffer, b.source, b.pattern, b.bits);
                    },
                    [](const Access& a, const Access& b) {
                      return a.kind == b.kind && a.buffer == b.buffer && a.source == b.source;
                    },
                    [](const Access& a, const Access& b) { return a.kind == b.kind && a.buffer == b.buffer; },
                    [](const Access& a, const Access& b) { return a.kind == b.kind && a.line == b.line; }},
                   [&](const Access* first, const Access* second) { compare(first, second); });
  }

  void compareRegions(const std::vector<Region>& before, const std::vector<Region>& after) {
    auto isLeftScalar = [](const Region& region) { return region.width == 1 && !region.cause.empty(); };
    if (before.size() != after.size()) {
      auto old = count_if(before, isLeftScalar);
      auto now = count_if(after, isLeftScalar);
      return tell(now > old, formatv("{0} regions, {1} of them scalar -> {2}, {3} scalar", before.size(), old,
                                     after.size(), now));
    }
    for (auto [number, old, now] : enumerate(before, after))
      if (old.width != now.width)
        tell(isLeftScalar(now),
             formatv("region {0}: width {1} -> {2} ({3})", number, old.width, now.width, now.reason));
  }

  void compare(const Access* old, const Access* now) {
    const Access& known = now ? *now : *old;
    std::string name = formatv("{0}:{1}: {2} '{3}'", known.file, known.line, known.kind, known.buffer);
    if (!old || !now)
      return tell(false, formatv("{0} is {1} ({2})", name, now ? "new" : "gone", known.describe()));
    if (old->describe() == now->describe()) return;
    // An FPGA's unit is also narrower after less unrolling, which is a mere change of width.
    bool isSplit = now->unit.empty()
                       ? !now->isShared() && (old->bits > old->itemBits || now->elements < old->elements)
                       : now->elements < old->elements && (now->elements == 1 || !now->cause.empty());
    tell(isSplit || (now->isScattered() && !old->isScattered()),
         formatv("{0}: {1} -> {2} ({3})", name, old->describe(), now->describe(), now->reason));
  }

  raw_ostream& out;
  std::string kernel;
  unsigned changes = 0;
  unsigned losses = 0;
};

} // namespace

Expected<unsigned> diffReports(MemoryBufferRef before, MemoryBufferRef after, raw_ostream& out) {
  std::vector<Kernel> old;
  std::vector<Kernel> now;
  if (Error error = parseReport(before).moveInto(old)) return error;
  if (Error error = parseReport(after).moveInto(now)) return error;
  return Diff(out).run(old, now);
}

} // namespace weft::compiler
