#include "compiler/report/page.h"

#include "compiler/report/listing.h"

#include <llvm/Support/Path.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr const char* style =
#include "page.css.inc"
    ;
constexpr const char* script =
#include "page.js.inc"
    ;
/// Lines with no code or note are shown only this near to one that has some.
constexpr unsigned contextLines = 6;
constexpr double leastShownShare = 0.005;

std::string nameIn(const Place& place) { return sys::path::remove_leading_dotslash(place.file).str(); }

std::string shareAttributes(double share) {
  if (share < leastShownShare) return {};
  return formatv(" data-share={0:f0}% style=--share:{1:f2}", 100 * share, share);
}

} // namespace

void beginPage(raw_ostream& out, StringRef title) {
  out << "<!doctype html>\n<html lang=en><meta charset=utf-8>\n"
         "<meta name=viewport content='width=device-width'>\n"
         "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'; "
         "script-src 'unsafe-inline'\">\n"
      << "<title>" << escaped(title) << "</title>\n<style>\n"
      << style << "</style>\n<h1>" << escaped(title) << "</h1>\n";
}

void endPage(raw_ostream& out) { out << "<script>\n" << script << "</script>\n</html>\n"; }

Panes::Panes(size_t index, ArrayRef<AssemblyLine> assembly) : index(index), assembly(assembly) {
  for (const AssemblyLine& line : assembly) annotate(line.place);
}

void Panes::annotate(const Place& place, const std::string& html) {
  if (!place.line) return;
  auto& notes = files[nameIn(place)][place.line].notes;
  if (auto known = std::ranges::find(notes, html, &std::pair<std::string, unsigned>::first);
      known != notes.end())
    ++known->second;
  else if (!html.empty())
    notes.emplace_back(html, 1);
}

void Panes::setShare(const Place& place, double share) {
  if (place.line) files[nameIn(place)][place.line].share = share;
}

std::string Panes::keyOf(const Place& place) const {
  return formatv("k{0}-{1}-{2}", index, std::distance(files.begin(), files.find(nameIn(place))), place.line);
}

void Panes::write(raw_ostream& out, Sources& sources) const {
  out << "<div class=panes><div class=source>\n";
  for (const auto& [file, noted] : files) writeFile(out, file, noted, sources);
  out << "</div>\n";
  if (!assembly.empty()) writeAssembly(out);
  out << "</div>\n";
}

void Panes::writeFile(raw_ostream& out, const std::string& file, const Lines& noted, Sources& sources) const {
  const std::vector<std::string>& lines = sources.linesOf(file);
  out << "<div class=file>" << escaped(file) << (lines.empty() ? " (its text is not at hand)" : "")
      << "</div>\n";
  uint64_t next = 1;
  for (uint64_t number : make_first_range(noted)) {
    uint64_t first =
        std::max(next, number > lines.size() ? number : number - std::min<uint64_t>(number, contextLines));
    uint64_t last = std::max(number, std::min<uint64_t>(number + contextLines, lines.size()));
    if (first > next) out << "<div class=line>&hellip;</div>\n";
    for (next = first; next <= last; ++next) {
      auto found = noted.find(next);
      Line line = found == noted.end() ? Line() : found->second;
      out << formatv("<div class=line id={0} data-key={0} data-number={1}{2}>{3}</div>",
                     keyOf({file, static_cast<unsigned>(next)}), next, shareAttributes(line.share),
                     next <= lines.size() ? escaped(lines[next - 1]) : "");
      for (const auto& [html, count] : line.notes)
        out << (count == 1 ? html
                           : formatv("<div class=repeated data-count={0}>{1}</div>", count, html).str());
      out << '\n';
    }
  }
}

void Panes::writeAssembly(raw_ostream& out) const {
  Rows loop = findHottestLoop(assembly);
  out << "<div class=assembly>\n";
  for (size_t row = 0; row < assembly.size();) {
    // A fold must not hide where the loop starts or ends.
    size_t limit = row < loop.begin ? loop.begin : row < loop.end ? loop.end : assembly.size();
    Rows repeats = findRepeats(assembly.take_front(limit), row);
    for (; row < repeats.end; ++row) {
      if (row == repeats.begin) {
        double share = 0;
        for (const AssemblyLine& line : assembly.slice(row, repeats.end - row)) share += line.share;
        out << formatv("<details><summary{0}>{1} more like these</summary>\n", shareAttributes(share),
                       repeats.end - row);
      }
      writeInstruction(out, row, row >= loop.begin && row < loop.end, row == loop.begin);
    }
    if (repeats.begin != repeats.end) out << "</details>\n";
  }
  out << "</div>";
}

void Panes::writeInstruction(raw_ostream& out, size_t row, bool isHot, bool isStart) const {
  const AssemblyLine& line = assembly[row];
  out << "<div" << (isStart && isHot ? " class='hot start'" : isHot ? " class=hot" : "");
  if (line.place.line) out << " data-key=" << keyOf(line.place) << " data-number=" << line.place.line;
  out << shareAttributes(line.share) << '>' << escaped(StringRef(line.text).ltrim()) << "</div>\n";
}

} // namespace weft::compiler
