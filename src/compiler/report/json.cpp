#include "compiler/report/formats.h"

#include <llvm/Support/JSON.h>

using namespace llvm;

namespace weft::compiler {
namespace {

class Writer {
public:
  Writer(raw_ostream& out, Sources& sources) : json(out, 2), sources(sources) {}

  void writeReport(ArrayRef<KernelReport> kernels) {
    json.object([&] {
      json.attribute("format", 1);
      list("kernels", kernels);
    });
  }

private:
  void text(StringRef name, StringRef value) { json.attribute(name, asUtf8(value)); }

  template <class Items>
  void list(StringRef name, Items&& items) {
    json.attributeArray(name, [&] {
      for (const auto& item : items) json.object([&] { write(item); });
    });
  }

  void write(const Place& place) {
    text("file", place.file);
    json.attribute("line", place.line);
  }

  void write(Cause cause) {
    if (cause == Cause::None) return;
    text("cause", nameOf(cause));
    text("remedy", remedyFor(cause));
  }

  void write(const Problem& problem) {
    write(problem.place);
    text("text", problem.text);
    write(problem.cause);
    json.attributeBegin("cycles");
    json.rawValue(formatv("{0:f2}", problem.cycles).str());
    json.attributeEnd();
  }

  void write(const RegionReport& region) {
    json.attribute("number", region.number);
    write(region.place);
    json.attribute("width", std::max(region.width, region.maskedWidth));
    json.attribute("maskedWidth", region.maskedWidth);
    json.attribute("dimension", region.dimension);
    text("reason", region.reason);
    write(region.cause);
  }

  void write(const AccessReport& access) {
    write(access.place);
    json.attribute("column", access.place.column);
    text("source", sources.textAt(access.place));
    text("kind", access.kind);
    text("buffer", access.buffer);
    json.attribute("region", access.region);
    json.attribute("bits", access.bits);
    json.attribute("itemBits", access.itemBits);
    json.attribute("elements", access.elements);
    json.attribute("copies", access.copies);
    text("pattern", access.pattern);
    text("reason", access.reason);
    write(access.cause);
  }

  void write(const Note& note) {
    write(note.place);
    text("subject", note.subject);
    text("text", note.text);
  }

  void write(const VariantReport& variant) {
    text("name", variant.name);
    text("when", variant.when);
  }

  void write(const MachineCodeReport& code) {
    json.attribute("instructions", code.instructions);
    if (!code.bytes) return;
    json.attribute("bytes", *code.bytes);
    json.attribute("stackBytes", code.stackBytes);
    json.attribute("spills", code.spills);
    json.attribute("reloads", code.reloads);
    json.attribute("inInnermostLoops", code.inLoops);
  }

  void write(const KernelReport& kernel) {
    text("name", kernel.name);
    text("target", kernel.target);
    text("variant", kernel.variant);
    write(kernel.place);
    list("problems", kernel.problems);
    list("regions", kernel.regions);
    list("accesses",
         make_filter_range(kernel.accesses, [](const AccessReport& access) { return !access.isLocal; }));
    list("localAccesses",
         make_filter_range(kernel.accesses, [](const AccessReport& access) { return access.isLocal; }));
    list("decisions", kernel.notes);
    list("variants", kernel.variants);
    json.attribute("privateBytes", kernel.privateBytes);
    json.attribute("localBytes", kernel.localBytes);
    json.attributeObject("code", [&] { write(kernel.code); });
  }

  json::OStream json;
  Sources& sources;
};

} // namespace

void writeJson(raw_ostream& out, ArrayRef<KernelReport> kernels, Sources& sources) {
  Writer(out, sources).writeReport(kernels);
  out << '\n';
}

} // namespace weft::compiler
