// usage: switched kernels|graphs|threads|resident
// Works until the file `done` exists, and checks that every kernel ran once. `graphs` replays one graph and keeps
// capturing others, `threads` launches from three, and `resident` keeps a kernel running that waits for the host.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

__global__ void add_one(unsigned long long* count) { ++*count; }

__global__ void wait_for_host(const volatile int* flag) {
  while (*flag == 0) {
  }
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
  _exit(2);
}

constexpr int kKernels = 20;

cudaGraphExec_t captured(cudaStream_t stream, unsigned long long* count) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < kKernels; ++i) add_one<<<1, 1, 0, stream>>>(count);
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiateWithFlags(&ready, graph, 0));
  check(cudaGraphDestroy(graph));
  return ready;
}

void work(bool with_graphs, unsigned long long* count) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMemsetAsync(count, 0, sizeof *count, stream));
  std::vector<cudaGraphExec_t> graphs;
  if (with_graphs) graphs = {captured(stream, count), captured(stream, count)};
  unsigned long long expected = 0;
  for (int step = 1; access("done", F_OK) != 0; ++step) {
    if (with_graphs && step % 200 == 0) {
      check(cudaGraphExecDestroy(graphs[1]));
      graphs[1] = captured(stream, count);
    }
    for (cudaGraphExec_t graph : graphs) check(cudaGraphLaunch(graph, stream));
    for (int i = 0; i < kKernels; ++i) add_one<<<1, 1, 0, stream>>>(count);
    expected += kKernels * (1 + graphs.size());
    unsigned long long counted = 0;
    check(cudaMemcpyAsync(&counted, count, sizeof counted, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    if (counted != expected) _exit(3);
    if (step == 1) std::fclose(std::fopen("ready", "w"));
    usleep(500);
  }
}

int main(int argc, char** argv) {
  const std::string kind = argc == 2 ? argv[1] : "kernels";
  unsigned long long* counts = nullptr;
  check(cudaMalloc(&counts, 3 * sizeof *counts));
  int* flag = nullptr;
  check(cudaMallocHost(&flag, sizeof *flag));
  *flag = 0;
  if (kind == "resident") {
    add_one<<<1, 1>>>(counts);  // loading it later would wait for the other kernel
    check(cudaMemset(counts, 0, sizeof *counts));
    check(cudaDeviceSynchronize());
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    wait_for_host<<<1, 1, 0, stream>>>(flag);
  }
  std::vector<std::thread> others;
  for (int i = 1; kind == "threads" && i < 3; ++i) others.emplace_back(work, false, counts + i);
  work(kind == "graphs", counts);
  for (std::thread& other : others) other.join();
  *flag = 1;
  check(cudaDeviceSynchronize());
  std::puts("right");
}
