// The entry points for graphs, executable graphs and user objects.
#include "graph.h"

#include <algorithm>
#include <list>

#include "capture.h"

// CUDA 13 gave the functions that handle edges another parameter.
#if CUDA_VERSION >= 13000
#define EDGE_DATA const CUgraphEdgeData * /*edgeData*/,
#else
#define EDGE_DATA
#endif

namespace simulator {

HandleTable<CUgraph, Graph> &graphs =
    *new HandleTable<CUgraph, Graph>("graph", CUDA_ERROR_INVALID_VALUE);

namespace {

struct Executable {
  Graph graph;  // with each node after its dependencies
  std::vector<Stream *> lanes;
  Clock last_launch;
};

struct ProgramsReferences {
  std::weak_ptr<UserObject> object;
  std::vector<std::shared_ptr<UserObject>> held;
};

struct Destruction {
  CUhostFn destroy;
  void *pointer;
  Clock after;
};

auto &executables =
    *new HandleTable<CUgraphExec, Executable>("executable graph", CUDA_ERROR_INVALID_VALUE);
auto &objects =
    *new HandleTable<CUuserObject, ProgramsReferences>("user object", CUDA_ERROR_INVALID_VALUE);
auto &destructions = *new std::list<Destruction>;

void give_up(ProgramsReferences &references, unsigned count) {
  if (count == 0 || count > references.held.size()) {
    fail(CUDA_ERROR_INVALID_VALUE, "%u references to a user object, where the program owns %zu",
         count, references.held.size());
  }
  references.held.resize(references.held.size() - count);
}

void add_edge(Graph &graph, CUgraphNode from, std::vector<CUgraphNode> &dependencies) {
  graph.at(from);
  if (std::count(dependencies.begin(), dependencies.end(), from) != 0) {
    fail(CUDA_ERROR_INVALID_VALUE, "the edge exists already");
  }
  dependencies.push_back(from);
}

std::vector<Node> in_order(std::vector<Node> rest) {
  std::vector<Node> sorted;
  std::unordered_map<CUgraphNode, bool> placed;
  while (!rest.empty()) {
    std::vector<Node> later;
    for (Node &node : rest) {
      const bool ready = std::all_of(node.dependencies.begin(), node.dependencies.end(),
                                     [&](CUgraphNode other) { return placed[other]; });
      placed[node.handle] = ready;
      (ready ? sorted : later).push_back(std::move(node));
    }
    if (later.size() == rest.size()) fail(CUDA_ERROR_INVALID_VALUE, "the graph has a cycle");
    rest = std::move(later);
  }
  return sorted;
}

// A stream that adds no order of its own, so that nodes without an edge between them race.
Stream &lane_for(Executable &executable, Context &context, const Clock &before) {
  for (Stream *lane : executable.lanes) {
    if (lane->context == &context && before.includes({lane->slot, lane->clock[lane->slot]})) {
      return *lane;
    }
  }
  return *executable.lanes.emplace_back(&open_stream(context, false));
}

void replay(Executable &executable, Stream &stream) {
  stream.clock.join(executable.last_launch);
  advance(stream);
  const Clock start = stream.clock;
  std::unordered_map<CUgraphNode, Clock> after;
  for (const Node &node : executable.graph.nodes) {
    Clock clock = start;
    for (CUgraphNode dependency : node.dependencies) clock.join(after[dependency]);
    if (node.kind == Node::wait) {
      clock.join(find_event(node.event).clock);
    } else if (node.kind == Node::record) {
      find_event(node.event).set(clock);
    } else {
      Stream &lane = lane_for(executable, *node.context, clock);
      lane.clock.join(clock);
      enqueue(lane, node.name, node.action);
      clock = lane.clock;
    }
    stream.clock.join(clock);
    after[node.handle] = std::move(clock);
  }
  executable.last_launch = stream.clock;
  for (const auto &object : executable.graph.objects) object->last_use.join(stream.clock);
}

}  // namespace

UserObject::~UserObject() { destructions.push_back({destroy, pointer, last_use}); }

CUgraphNode Graph::add(Node node) {
  node.handle = reinterpret_cast<CUgraphNode>(next_id() << 4);
  return nodes.emplace_back(std::move(node)).handle;
}

Node &Graph::at(CUgraphNode handle) {
  const auto found = std::find_if(nodes.rbegin(), nodes.rend(),
                                  [&](const Node &node) { return node.handle == handle; });
  if (found == nodes.rend()) fail(CUDA_ERROR_INVALID_VALUE, "the node is not in the graph");
  return *found;
}

void call_destructors() {
  destructions.remove_if([](const Destruction &destruction) {
    if (is_pending(destruction.after)) return false;
    finish(destruction.after);
    in_callback = true;
    destruction.destroy(destruction.pointer);
    in_callback = false;
    return true;
  });
}

void destroy_graphs(const Context &context) {
  executables.remove_if([&](const Executable &found) { return found.graph.context == &context; });
  graphs.remove_if([&](const Graph &graph) { return graph.context == &context; });
}

}  // namespace simulator

using namespace simulator;

CUresult cuGraphDestroy(CUgraph hGraph) {
  return driver_call(__func__, [&] {
    if (graphs.at(hGraph).being_captured) {
      fail(CUDA_ERROR_ILLEGAL_STATE, "the graph is still being captured");
    }
    graphs.remove(hGraph);
  });
}

CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode *nodes, size_t *numNodes) {
  return driver_call(__func__, [&] {
    const std::vector<Node> &all = graphs.at(hGraph).nodes;
    size_t &count = required(numNodes);
    for (size_t i = 0; nodes != nullptr && i < count; ++i) {
      nodes[i] = i < all.size() ? all[i].handle : nullptr;
    }
    count = nodes != nullptr ? std::min(count, all.size()) : all.size();
  });
}

CUresult cuGraphAddEventRecordNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                                   const CUgraphNode *dependencies, size_t numDependencies,
                                   CUevent event) {
  return driver_call(__func__, [&] {
    Graph &graph = graphs.at(hGraph);
    Node node{Node::record, {}};
    find_event(node.event = event);
    for (size_t i = 0; i < numDependencies; ++i) {
      add_edge(graph, (&required(dependencies))[i], node.dependencies);
    }
    required(phGraphNode) = graph.add(std::move(node));
  });
}

CUresult cuGraphAddDependencies(CUgraph hGraph, const CUgraphNode *from, const CUgraphNode *to,
                                EDGE_DATA size_t numDependencies) {
  return driver_call(__func__, [&] {
    Graph &graph = graphs.at(hGraph);
    for (size_t i = 0; i < numDependencies; ++i) {
      add_edge(graph, (&required(from))[i], graph.at((&required(to))[i]).dependencies);
    }
  });
}

CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags) {
  return driver_call(__func__, [&] {
    CUgraphExec &handle = required(phGraphExec);
    current_context();
    if (flags != 0) fail(CUDA_ERROR_INVALID_VALUE, "flags %llu are not simulated", flags);
    const Graph &graph = graphs.at(hGraph);
    if (graph.allocates && graph.instances.use_count() > 1) {
      fail(CUDA_ERROR_NOT_SUPPORTED, "a graph that allocates can have only one instance");
    }
    Executable executable{graph, {}, {}};
    executable.graph.nodes = in_order(graph.nodes);
    handle = executables.add(std::move(executable));
  });
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
  return driver_call(__func__, [&] {
    Stream &stream = current_stream(hStream);
    refuse_if_capturing(stream, "a graph cannot be launched in a capture");
    replay(executables.at(hGraphExec), stream);
  });
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
  return driver_call(__func__, [&] {
    for (Stream *lane : executables.at(hGraphExec).lanes) lane->open = false;
    executables.remove(hGraphExec);
  });
}

CUresult cuUserObjectCreate(CUuserObject *object_out, void *ptr, CUhostFn destroy,
                            unsigned int initialRefcount, unsigned int flags) {
  return driver_call(__func__, [&] {
    CUuserObject &handle = required(object_out);
    if (destroy == nullptr || initialRefcount == 0 || flags != CU_USER_OBJECT_NO_DESTRUCTOR_SYNC) {
      fail(CUDA_ERROR_INVALID_VALUE,
           "expected a destructor, a reference and CU_USER_OBJECT_NO_DESTRUCTOR_SYNC");
    }
    const auto object = std::make_shared<UserObject>(destroy, ptr);
    handle = objects.add({object, std::vector(initialRefcount, object)});
  });
}

CUresult cuUserObjectRelease(CUuserObject object, unsigned int count) {
  return driver_call(__func__, [&] { give_up(objects.at(object), count); });
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned int count,
                                 unsigned int flags) {
  return driver_call(__func__, [&] {
    Graph &owner = graphs.at(graph);
    const std::shared_ptr<UserObject> retained = objects.at(object).object.lock();
    if (retained == nullptr) fail(CUDA_ERROR_INVALID_VALUE, "the user object was destroyed");
    if (flags == CU_GRAPH_USER_OBJECT_MOVE) give_up(objects.at(object), count);
    owner.objects.push_back(retained);
  });
}
