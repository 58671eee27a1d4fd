// usage: graphs plain|large|loop|synced
// Keeps the GPU busy with graphs for about a second, with the next always queued, and prints for how long they ran.
// `loop` also runs one with a conditional node; `synced` waits for each.
#include <cstdio>
#include <cstdlib>
#include <string>

#include "tests/recorder/programs/device_clock.cuh"

constexpr uint64_t kGraphNs = 10'000'000;
constexpr int kLaunches = 50;

__device__ uint64_t busy_ns;

__global__ void node_kernel(uint64_t ns) {
  const uint64_t start = device_ns();
  busy_ns += spin_from(start, ns) - start;
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  std::exit(2);
}

cudaGraph_t chain_of(int kernels, cudaStream_t stream) {
  void* scratch = nullptr;
  check(cudaMalloc(&scratch, 2));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  check(cudaMemsetAsync(scratch, 0, 2, stream));
  for (int i = 0; i < kernels; ++i) node_kernel<<<1, 1, 0, stream>>>(kGraphNs / kernels);
  check(cudaMemcpyAsync(static_cast<char*>(scratch) + 1, scratch, 1, cudaMemcpyDeviceToDevice, stream));
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph));
  return graph;
}

#if CUDART_VERSION >= 12040
constexpr int kTurns = 10;

__global__ void turn_kernel(cudaGraphConditionalHandle again) {
  static int turns = 0;
  cudaGraphSetConditional(again, ++turns % kTurns != 0 ? 1 : 0);
}

cudaGraph_t loop(cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0));
  cudaGraphNodeParams node = {cudaGraphNodeTypeConditional};
  node.conditional.type = cudaGraphCondTypeWhile;
  node.conditional.size = 1;
  check(cudaGraphConditionalHandleCreate(&node.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
  cudaGraphNode_t added = nullptr;
#if CUDART_VERSION >= 13000
  check(cudaGraphAddNode(&added, graph, nullptr, nullptr, 0, &node));
#else
  check(cudaGraphAddNode(&added, graph, nullptr, 0, &node));
#endif
  cudaGraph_t body = node.conditional.phGraph_out[0];
  check(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  node_kernel<<<1, 1, 0, stream>>>(kGraphNs / kTurns);
  turn_kernel<<<1, 1, 0, stream>>>(node.conditional.handle);
  check(cudaStreamEndCapture(stream, &body));
  return graph;
}
#else
constexpr int kSkipped = 77;

cudaGraph_t loop(cudaStream_t /*stream*/) { std::exit(kSkipped); }
#endif

cudaGraphExec_t made_ready(cudaGraph_t graph) {
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiateWithFlags(&ready, graph, 0));
  return ready;
}

void launch(cudaGraphExec_t graph, cudaStream_t stream, bool synced = false) {
  for (int i = 0; i < kLaunches; ++i) {
    check(cudaGraphLaunch(graph, stream));
    if (synced) check(cudaStreamSynchronize(stream));
  }
}

int main(int argc, char** argv) {
  const std::string kind = argc == 2 ? argv[1] : "plain";
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  cudaGraphExec_t chain = made_ready(chain_of(kind == "large" ? 5000 : 20, stream));
  launch(chain, stream, kind == "synced");
  if (kind == "loop") launch(made_ready(loop(stream)), stream);
  launch(chain, stream, kind == "synced");
  check(cudaStreamSynchronize(stream));
  uint64_t total = 0;
  check(cudaMemcpyFromSymbol(&total, busy_ns, sizeof total));
  std::printf("%s\n", std::to_string(total).c_str());
}
