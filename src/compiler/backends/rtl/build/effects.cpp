#include "compiler/backends/rtl/build/effects.h"

#include "compiler/backends/rtl/build/hazards.h"

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

/// From a request to its reply, if the memory answers at once. `library/*.v` decide these.
constexpr int loadCycles = 9;
constexpr int storeCycles = 10;
constexpr int atomicCycles = 14;
/// What a streaming port adds: the time to collect a burst, and the latency of DRAM.
constexpr int streamingCycles = 72;

class Orderer {
public:
  Orderer(MutableArrayRef<Effect> effects, const Region& region, Predicates& predicates,
          KernelContext& context, Pipeline& pipeline)
      : effects(effects), region(region), predicates(predicates), context(context), pipeline(pipeline),
        graph(pipeline.graph) {}

  void run(Wire leaves) {
    MapVector<std::tuple<unsigned, uint32_t, unsigned>, std::vector<Effect*>> users;
    std::vector<Effect*> buffers;
    for (Effect& effect : effects) {
      if (effect.kind == Effect::Buffer) buffers.push_back(&effect);
      if (effect.kind == Effect::Ram || effect.kind == Effect::Channel)
        users[{effect.kind, effect.index, effect.kind == Effect::Channel && effect.writes}].push_back(
            &effect);
    }
    forPairs(buffers, [&](Effect& first, Effect& second) { orderAccesses(first, second); });
    for (ArrayRef<Effect*> group : make_second_range(users))
      forPairs(group, [&](Effect& first, Effect& second) {
        first.kind == Effect::Channel || (first.writes && second.writes) ? sharePort(first, second)
                                                                         : orderAccesses(first, second);
      });
    orderChannels();
    orderAcrossFences();
    for (Effect* effect : buffers) {
      Port::Kind kind = pipeline.ports[effect->index].kind;
      if (kind == Port::Store && mustDrain(*effect)) drain(*effect, leaves);
      // The atomic unit does one operation at a time.
      if (kind == Port::Atomic && region.loop)
        graph.orders.push_back({*effect->reply, effect->node, -2, 1, Order::Memory});
    }
  }

private:
  static void forPairs(ArrayRef<Effect*> group, function_ref<void(Effect&, Effect&)> visit) {
    for (auto [index, first] : enumerate(group))
      for (Effect* second : group.drop_front(index + 1)) visit(*first, *second);
  }

  Wire enableOf(const Effect& effect) const { return Wire(graph, effect.node).operand(0); }

  /// The node after which the effect is complete.
  NodeId endOf(Effect& effect) {
    if (effect.kind != Effect::Buffer) return effect.node;
    if (!effect.reply) {
      graph.enter(graph.originOf(effect.node));
      effect.reply = useLink(pipeline, Op::Take, {Link::Reply, effect.index}, 0, enableOf(effect)).id();
      graph.orders.push_back({effect.node, *effect.reply});
    }
    return *effect.reply;
  }

  void order(Effect& first, const Effect& later, unsigned distance, Order::Cause cause) {
    // A stage sees a RAM as it was before. All else in a stage waits for a reply in it.
    int latency = first.kind == Effect::Ram ? first.writes : distance != 0;
    NodeId end = endOf(first);
    graph.orders.push_back({end, later.node, latency, distance, cause});
    if (later.kind == Effect::Buffer) pipeline.ports[later.index].mayReuse = false;
  }

  void orderAccesses(Effect& first, Effect& second) {
    if (!first.writes && !second.writes) return;
    bool mayFollow =
        first.access->loop != second.access->loop || predicates.areOnOnePath(first.block, second.block);
    if (mayFollow && meetInOneIteration(*first.access, *second.access, context))
      order(first, second, 0, Order::Memory);
    else if (unsigned distance = carriedDistance(*first.access, *second.access, region, context))
      order(first, second, distance, Order::Memory);
    if (unsigned distance = carriedDistance(*second.access, *first.access, region, context))
      order(second, first, distance, Order::Memory);
  }

  /// Iterations are never closer than the interval, so uses that lie within one cannot collide.
  void sharePort(const Effect& first, const Effect& second) {
    Wire both = enableOf(first) & enableOf(second);
    if (!both.isZero() && predicates.areOnOnePath(first.block, second.block))
      graph.orders.push_back({first.node, second.node, 1, 0, Order::Port});
    else if (region.loop)
      graph.orders.push_back({first.node, second.node, 1, 1, Order::Port});
    if (region.loop) graph.orders.push_back({second.node, first.node, 1, 1, Order::Port});
  }

  /// If a call could hold up one that comes before it in the program, a design could deadlock.
  void orderChannels() {
    pipeline.hasEagerWrites = none_of(effects, [&](const Effect& effect) {
      return effect.kind == Effect::Channel && !mayWait(graph.nodes[effect.node].op);
    });
    DenseMap<const BasicBlock*, SmallVector<const Effect*, 2>> latestIn;
    DenseMap<const Effect*, SmallVector<const Effect*, 2>> followed;
    ArrayRef<Effect> rest = effects;
    for (const BasicBlock* block : region.blocks) {
      SmallSetVector<const Effect*, 4> arriving;
      for (const BasicBlock* earlier : predecessors(block)) arriving.insert_range(latestIn.lookup(earlier));
      SmallVector<const Effect*, 2> latest;
      copy_if(arriving, std::back_inserter(latest), [&](const Effect* effect) {
        return none_of(arriving, [&](const Effect* other) { return is_contained(followed[other], effect); });
      });
      for (; !rest.empty() && rest.front().block == block; rest.consume_front()) {
        const Effect& effect = rest.front();
        if (effect.kind != Effect::Channel) continue;
        for (const Effect* earlier : latest)
          graph.orders.push_back({earlier->node, effect.node,
                                  earlier->writes && !effect.writes && !pipeline.hasEagerWrites, 0,
                                  Order::Channel});
        followed[&effect] = std::exchange(latest, {&effect});
      }
      latestIn[block] = std::move(latest);
    }
  }

  /// Whether another kernel or work-item could tell if the two changed places.
  static bool isOrderSeen(const Effect& first, const Effect& later) {
    auto signals = [](const Effect& effect) { return effect.access->isAtomic || effect.access->isVolatile; };
    if (first.kind == Effect::Buffer && later.kind == Effect::Buffer) return signals(first) || signals(later);
    return (first.kind == Effect::Buffer && later.kind == Effect::Channel && later.writes) ||
           (first.kind == Effect::Channel && !first.writes && later.kind == Effect::Buffer);
  }

  void orderAcrossFences() {
    std::vector<Effect*> fences, others;
    for (Effect& effect : effects)
      if (effect.kind != Effect::Ram) (effect.kind == Effect::Fence ? fences : others).push_back(&effect);
    if (fences.empty()) return;
    forPairs(others, [&](Effect& first, Effect& second) {
      bool isParted = any_of(fences, [&](const Effect* fence) { return &first < fence && fence < &second; });
      const Loop* loop = context.loops.getLoopFor(first.block);
      while (loop && !loop->contains(second.block)) loop = loop->getParentLoop();
      bool goesRound = region.loop && loop;
      if (isOrderSeen(first, second) && (isParted || goesRound))
        order(first, second, !isParted, Order::Fence);
      if (isOrderSeen(second, first) && goesRound) order(second, first, 1, Order::Fence);
    });
  }

  /// The port's own stores keep their order.
  bool mustDrain(const Effect& store) const {
    size_t sharing = count_if(context.accesses.all(), [&](const fpga::Access& other) {
      return !context.onChip.placementOf(other) && context.accesses.mayShareBuffer(*store.access, other);
    });
    return context.hasFence || sharing > store.members;
  }

  void drain(const Effect& store, Wire leaves) {
    if (leaves.isZero()) return;
    graph.enter(graph.originOf(store.node));
    graph.orders.push_back(
        {store.node, useLink(pipeline, Op::Take, {Link::Drain, store.index}, 0, leaves).id(), storeCycles});
  }

  MutableArrayRef<Effect> effects;
  const Region& region;
  Predicates& predicates;
  KernelContext& context;
  Pipeline& pipeline;
  Graph& graph;
};

} // namespace

Wire useLink(Pipeline& pipeline, Op op, Link link, unsigned width, ArrayRef<Wire> operands) {
  pipeline.links.push_back(link);
  return make(pipeline.graph, op, width, operands, pipeline.links.size() - 1);
}

void orderEffects(MutableArrayRef<Effect> effects, Wire leaves, const Region& region, Predicates& predicates,
                  KernelContext& context, Pipeline& pipeline) {
  Orderer(effects, region, predicates, context, pipeline).run(leaves);
}

void setPortLatencies(Pipeline& pipeline, bool isLongLoop) {
  Graph& graph = pipeline.graph;
  std::vector<size_t> cycleOf(graph.nodes.size());
  for (auto [index, members] : enumerate(findCycles(graph)))
    for (NodeId id : members) cycleOf[id] = index;
  for (Port& port : pipeline.ports) port.isStreaming = isLongLoop && port.kind != Port::Atomic;
  for (Order& order : graph.orders) {
    const Node& reply = graph.nodes[order.to];
    if (order.cause != Order::Unit || reply.op != Op::Take || pipeline.links[reply.index].kind != Link::Reply)
      continue;
    Port& port = pipeline.ports[pipeline.links[reply.index].index];
    port.isStreaming &= cycleOf[order.from] != cycleOf[order.to];
    order.latency = std::array{loadCycles, storeCycles, atomicCycles}[port.kind] +
                    (port.isStreaming ? streamingCycles : 0);
  }
}

} // namespace weft::compiler::rtl
