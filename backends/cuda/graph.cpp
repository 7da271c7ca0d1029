// Graphs, and with them the group "replay".
#include "cuda/graph.hpp"

#include <utility>

#include "cuda/groups.hpp"
#include "cuda/queue.hpp"

namespace carya::backend::cuda {
namespace {

/// With `overlaps`, `to` may start once `from` admits it, which graphs know from CUDA 12.3.
void add_edge(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to,
              [[maybe_unused]] bool overlaps) {
#if CUDART_VERSION >= 12030
  cudaGraphEdgeData edge{};
  edge.from_port = overlaps ? cudaGraphKernelNodePortProgrammatic : 0;
  edge.type = overlaps ? cudaGraphDependencyTypeProgrammatic : cudaGraphDependencyTypeDefault;
#endif
#if CUDART_VERSION >= 13000
  check(cudaGraphAddDependencies(graph, &from, &to, &edge, 1));
#elif CUDART_VERSION >= 12030
  check(cudaGraphAddDependencies_v2(graph, &from, &to, &edge, 1));
#else
  check(cudaGraphAddDependencies(graph, &from, &to, 1));
#endif
}

/// A carya_recording is an executable graph.
cudaGraphExec_t executable(carya_recording* recording) {
  return reinterpret_cast<cudaGraphExec_t>(recording);
}

void record(carya_queue* queue, carya_body body, void* context, carya_recording** recording) {
  const DeviceScope scope(queue);
  queue->refuse_capture();
  Graph graph;
  queue->recording = &graph;
  body(context);
  queue->recording = nullptr;
  cudaGraphExec_t made = nullptr;
  check(cudaGraphInstantiateWithFlags(&made, graph.get(), 0));
  *recording = reinterpret_cast<carya_recording*>(made);
}

void embed(carya_queue* queue, carya_body body, void* context) {
  const DeviceScope scope(queue);
  check(cudaStreamBeginCapture(queue->stream, cudaStreamCaptureModeThreadLocal));
  Graph* const outer = std::exchange(queue->recording, nullptr);
  body(context);
  queue->recording = outer;
  cudaGraph_t captured = nullptr;
  check(cudaStreamEndCapture(queue->stream, &captured));
  outer->add_graph(Graph(captured));
}

void replay(carya_queue* queue, carya_recording* recording) {
  const DeviceScope scope(queue);
  check(cudaGraphLaunch(executable(recording), queue->stream));
}

void destroy(carya_queue* queue, carya_recording* recording) {
  const DeviceScope scope(queue);
  cudaGraphExecDestroy(executable(recording));
}

}  // namespace

Graph::Graph() {
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0));
  graph_.reset(graph);
}

void Graph::add_kernel(const void* kernel, const Shape& shape, void** arguments) {
  const cudaKernelNodeParams parameters{const_cast<void*>(kernel),
                                        shape.blocks,
                                        shape.threads,
                                        static_cast<unsigned>(shape.shared_bytes),
                                        arguments,
                                        nullptr};
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddKernelNode(&node, get(), nullptr, 0, &parameters));
  append(node, true, shape.follows);
}

void Graph::add_fill(void* memory, int byte, Index bytes) {
  const cudaMemsetParams parameters{
      memory, 0, static_cast<unsigned>(byte), 1, static_cast<std::size_t>(bytes), 1};
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddMemsetNode(&node, get(), nullptr, 0, &parameters));
  append(node, false);
}

void Graph::add_graph(const Graph& child) {
  cudaGraphNode_t node = nullptr;
  check(cudaGraphAddChildGraphNode(&node, get(), nullptr, 0, child.get()));
  append(node, false);
}

void Graph::append(cudaGraphNode_t node, bool is_kernel, bool follows) {
  if (last_ != nullptr) add_edge(get(), last_, node, follows && is_last_kernel_);
  last_ = node;
  is_last_kernel_ = is_kernel;
}

const carya_replay_ops replay_ops{entry<record>, entry<embed>, entry<replay>, destroy};

}  // namespace carya::backend::cuda
