// Lays the graph out in rows, as data flows: nodes in the even rows, and the links' labels in the odd ones.
#include "compiler/report/hardware_text.h"
#include "compiler/report/sources.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler {
namespace {

// In pixels. The font is a monospaced one.
constexpr int letterWidth = 7;
constexpr int padding = 12;
constexpr int cellHeight = 40;
constexpr int rowPitch = 66;

/// A node, a label, or a place where a link crosses a row.
struct Cell {
  size_t row = 0;
  std::string title;
  std::string detail;
  StringRef style;
  /// The cells in the row above that links come from.
  std::vector<size_t> above;
  int x = 0;

  int width() const {
    return static_cast<int>(std::max(title.size(), detail.size())) * letterWidth + 2 * padding;
  }
  int top() const { return static_cast<int>(row) * rowPitch + padding; }
};

class Drawing {
public:
  explicit Drawing(const ChannelGraph& graph) : graph(graph) {
    for (const ChannelGraph::Node& node : graph.nodes)
      cells.push_back({0,
                       nameOf(node),
                       node.kernel ? describe(*node.kernel) : "",
                       !node.kernel             ? "outside"
                       : node.kernel->isAutorun ? "kernel autorun"
                                                : "kernel",
                       {}});
    chooseRows();
    for (const ChannelGraph::Link& link : graph.links) route(link);
    chooseColumns();
  }

  void write(raw_ostream& out) const {
    out << formatv("<svg class=graph role=img aria-label='Kernels and channels' width={0} height={1} "
                   "viewBox='0 0 {0} {1}'>\n",
                   width, rows.size() * rowPitch)
        << "<marker id=arrow viewBox='0 0 8 8' refX=8 refY=4 markerWidth=6 markerHeight=6 "
           "orient=auto-start-reverse><path d='M0 0L8 4L0 8z'/></marker>\n";
    for (auto [link, path] : zip(graph.links, paths)) writeLink(out, link, path);
    for (const Cell& cell : cells) {
      if (cell.title.empty()) continue;
      out << formatv("<g class='{0}'><rect x={1} y={2} width={3} height={4} rx=6 />", cell.style,
                     cell.x - cell.width() / 2, cell.top(), cell.width(), cellHeight)
          << formatv("<text x={0} y={1}>{2}</text><text class=detail x={0} y={3}>{4}</text></g>\n", cell.x,
                     cell.top() + (cell.detail.empty() ? 24 : 17), escaped(cell.title), cell.top() + 32,
                     escaped(cell.detail));
    }
    out << "</svg>\n";
  }

private:
  /// Each node lies below those that feed it. Of a cycle, the node that comes first in the source is on top.
  void chooseRows() {
    std::vector<bool> isPlaced(graph.nodes.size());
    for (size_t round = 0; round < isPlaced.size(); ++round) {
      std::vector<bool> waits(isPlaced.size());
      std::vector<bool> isFed(isPlaced.size());
      for (const ChannelGraph::Link& link : graph.links)
        if (link.from != link.to) (isPlaced[link.from] ? isFed : waits)[link.to] = true;
      size_t next = *min_element(to_vector(seq(isPlaced.size())), [&](size_t left, size_t right) {
        auto rank = [&](size_t node) { return isPlaced[node] ? 3 : !waits[node] ? 0 : isFed[node] ? 1 : 2; };
        return rank(left) < rank(right);
      });
      for (const ChannelGraph::Link& link : graph.links) {
        size_t other = link.to == next ? link.from : link.from == next ? link.to : next;
        if (isPlaced[other]) cells[next].row = std::max(cells[next].row, cells[other].row + 2);
      }
      isPlaced[next] = true;
    }
  }

  void route(const ChannelGraph::Link& link) {
    auto [upper, lower] = cells[link.from].row <= cells[link.to].row ? std::pair(link.from, link.to)
                                                                     : std::pair(link.to, link.from);
    std::vector<size_t>& path = paths.emplace_back(1, upper);
    do {
      bool isLabel = path.size() == 1;
      cells.push_back({cells[path.back()].row + 1,
                       isLabel ? nameOf(link) : "",
                       isLabel ? describe(*link.channel) : "",
                       "channel",
                       {path.back()}});
      path.push_back(cells.size() - 1);
    } while (cells.back().row + 1 < cells[lower].row);
    if (upper == lower) return;
    cells[lower].above.push_back(path.back());
    path.push_back(lower);
  }

  /// Each cell goes as near to the middle of those above it as its neighbours allow.
  void chooseColumns() {
    for (Cell& cell : cells) {
      rows.resize(std::max(rows.size(), cell.row + 1));
      rows[cell.row].push_back(&cell);
    }
    for (std::vector<Cell*>& row : rows) {
      for (Cell* cell : row)
        for (size_t source : cell->above) cell->x += cells[source].x / static_cast<int>(cell->above.size());
      sort(row, [](const Cell* left, const Cell* right) {
        return std::tie(left->x, left) < std::tie(right->x, right);
      });
      int free = INT_MIN;
      int pushed = 0;
      for (Cell* cell : row) {
        int x = std::max(cell->x, free + cell->width() / 2);
        pushed += x - std::exchange(cell->x, x);
        free = x + cell->width() / 2 + 2 * padding;
      }
      for (Cell* cell : row) cell->x -= pushed / static_cast<int>(row.size());
    }
    int left = 0;
    for (const Cell& cell : cells) left = std::min(left, cell.x - cell.width() / 2 - padding);
    for (Cell& cell : cells) {
      cell.x -= left;
      width = std::max(width, cell.x + cell.width() / 2 + padding);
    }
  }

  /// Links meet a node on the side that they come from.
  int portOf(size_t cell, size_t other) const {
    int reach = cell < graph.nodes.size() ? cells[cell].width() / 2 - padding : 0;
    return cells[cell].x + std::clamp((cells[other].x - cells[cell].x) / 3, -reach, reach);
  }

  void writeLink(raw_ostream& out, const ChannelGraph::Link& link, ArrayRef<size_t> path) const {
    auto bend = [&](size_t upper, size_t lower, int shift) {
      int from = portOf(upper, lower) + shift;
      int start = cells[upper].top() + cellHeight;
      int end = cells[lower].top();
      return formatv("{0} {1}C{0} {2} {3} {2} {3} {4}", from, start, (start + end) / 2,
                     portOf(lower, upper) + shift, end)
          .str();
    };
    auto draw = [&](const std::string& curve, bool pointsDown) {
      out << formatv("<path class=link d='M{0}' marker-{1}='url(#arrow)'/>\n", curve,
                     pointsDown ? "end" : "start");
    };
    if (link.from == link.to) {
      draw(bend(path[0], path[1], -padding / 2), true);
      return draw(bend(path[0], path[1], padding / 2), false);
    }
    std::string curve;
    for (auto [upper, lower] : zip(path, path.drop_front()))
      curve += (curve.empty() ? "" : "L") + bend(upper, lower, 0);
    draw(curve, path.front() == link.from);
  }

  const ChannelGraph& graph;
  /// The nodes come first.
  std::vector<Cell> cells;
  /// For each link, its cells from the top down.
  std::vector<std::vector<size_t>> paths;
  std::vector<std::vector<Cell*>> rows;
  int width = 0;
};

} // namespace

void drawGraph(raw_ostream& out, const ChannelGraph& graph) { Drawing(graph).write(out); }

} // namespace weft::compiler
