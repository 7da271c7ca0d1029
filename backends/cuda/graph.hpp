// A chain of work as a CUDA graph. It is built node by node: while a stream is being captured, CUDA
// refuses the application's other threads some calls, such as cudaDeviceSynchronize.
#pragma once

#include <memory>

#include "cuda/runtime.hpp"

namespace carya::backend::cuda {

struct Shape {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;
  /// Whether the kernel starts with follow_previous_kernel().
  bool follows = false;
};

class Graph {
 public:
  Graph();
  explicit Graph(cudaGraph_t captured) : graph_(captured) {}

  void add_kernel(const void* kernel, const Shape& shape, void** arguments);
  void add_fill(void* memory, int byte, Index bytes);
  void add_graph(const Graph& child);

  [[nodiscard]] cudaGraph_t get() const { return graph_.get(); }

 private:
  struct Destroy {
    void operator()(cudaGraph_t graph) const { cudaGraphDestroy(graph); }
  };

  void append(cudaGraphNode_t node, bool is_kernel, bool follows = false);

  std::unique_ptr<CUgraph_st, Destroy> graph_;
  cudaGraphNode_t last_ = nullptr;
  bool is_last_kernel_ = false;
};

}  // namespace carya::backend::cuda
