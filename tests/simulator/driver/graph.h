// Graphs, which hold work to be enqueued again and again.
#pragma once

#include <memory>
#include <vector>

#include "call.h"
#include "queue.h"

namespace simulator {

struct Node {
  enum Kind { work, wait, record } kind;
  std::vector<CUgraphNode> dependencies;
  Context *context = nullptr;
  const char *name = nullptr;
  Action action = {};
  CUevent event = nullptr;
  CUgraphNode handle = nullptr;
};

// Its last owner has the program's destructor called, once the work in `last_use` has run.
struct UserObject {
  UserObject(CUhostFn function, void *argument) : destroy(function), pointer(argument) {}
  ~UserObject();
  UserObject(const UserObject &) = delete;
  UserObject &operator=(const UserObject &) = delete;

  CUhostFn destroy;
  void *pointer;
  Clock last_use;
};

struct Graph {
  Context *context = nullptr;
  std::vector<Node> nodes;
  std::vector<std::shared_ptr<UserObject>> objects;
  bool being_captured = false;
  bool allocates = false;  // as cuBLAS does when it has no workspace
  std::shared_ptr<int> instances = std::make_shared<int>();  // Each executable graph shares it.

  CUgraphNode add(Node node);
  Node &at(CUgraphNode handle);
};

extern HandleTable<CUgraph, Graph> &graphs;

}  // namespace simulator
