// Prints the logic of a scheduled graph, and the registers that take its values from stage to stage.
#pragma once

#include "compiler/backends/rtl/logic/operators.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

namespace weft::compiler::rtl {

/// When stages hand their values on.
class Flow {
public:
  virtual ~Flow() = default;
  /// Whether the stage moves on, and whether it also holds an iteration.
  virtual std::string goes(int stage) const = 0;
  virtual std::string passes(int stage) const = 0;
  /// The last stage that always moves together with this one.
  virtual int lastWith(int stage) const = 0;
  /// The signal of an `Input`.
  virtual std::string inputOf(const Node& input) = 0;
};

/// Stages are printed in their order.
class Datapath {
public:
  /// Iterations are at least `interval` stages apart. Names start with `prefix`.
  Datapath(llvm::raw_ostream& out, const Graph& graph, std::string prefix, unsigned interval, Flow& flow);

  std::string nameOf(NodeId id) const;
  /// A signal, or a literal, that has the node's value in that stage.
  std::string at(NodeId id, int stage);
  /// Requires a pure node or a `Register`.
  void print(NodeId id, const Operators* operators);
  /// Declares the node's own signal.
  void define(NodeId id, const std::string& value);
  /// Adds to the block that `finish` prints.
  void update(const std::string& condition, const std::string& statement);
  void finish();

private:
  /// The latest copy of a value.
  struct Copy {
    std::string name;
    int lastStage = 0;
  };

  std::string expressionOf(const Node& node, int stage);
  void delay(NodeId id, Copy& copy, int stage);

  llvm::raw_ostream& out;
  const Graph& graph;
  std::string prefix;
  int interval;
  Flow& flow;
  std::vector<Copy> copies;
  llvm::MapVector<std::string, std::vector<std::string>, std::map<std::string, unsigned>> updates;
};

/// Those that are not static, by the stage in which they take their operands.
std::vector<std::vector<NodeId>> nodesByStage(const Graph& graph, unsigned depth);

void printOperator(llvm::raw_ostream& out, const Operator& made);

} // namespace weft::compiler::rtl
