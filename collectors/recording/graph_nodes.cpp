#include "collectors/recording/graph_nodes.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

namespace gapscope::recording {
namespace {

constexpr Ns kLongestPauseInGraph = 60 * kSecond;  // correlation ids come round again after some hours

bool may_be_node(const GpuWork& work) { return work.kind == WorkKind::kGraph && work.launch != 0; }

// Latest first.
std::vector<CudaCall> graph_launches_without_nodes(const Trace& trace, int64_t pid) {
  std::set<uint32_t> known;
  for (const Device& device : trace.devices) {
    for (const GpuWork& work : device.work) {
      if (work.kind == WorkKind::kGraph && trace[work.stream].pid == pid) known.insert(work.launch);
    }
  }
  std::vector<CudaCall> calls;
  for (const Thread& thread : trace.threads) {
    if (thread.pid != pid) continue;
    std::ranges::copy_if(thread.cuda_calls, std::back_inserter(calls), [&](const CudaCall& call) {
      return trace.strings[call.name].ends_with("GraphLaunch") && !known.contains(call.correlation);
    });
  }
  std::ranges::sort(calls, std::greater(), &CudaCall::start);
  return calls;
}

// The nodes inside a conditional node name no launch, so a graph of nothing else would seem to be lost. Its launch gets
// one such node that ran after it: the first, if the GPU was waiting for that launch.
void tie_conditional_nodes(Trace& trace) {
  std::map<int64_t, std::vector<GpuWork*>> untied;  // by pid
  for (Device& device : trace.devices) {
    for (GpuWork& work : device.work) {
      if (work.kind == WorkKind::kGraph && work.launch == 0) untied[trace[work.stream].pid].push_back(&work);
    }
  }
  for (auto& [pid, nodes] : untied) {
    std::ranges::sort(nodes, {}, &GpuWork::start);
    std::vector<CudaCall> coming = graph_launches_without_nodes(trace, pid);
    std::vector<uint32_t> begun;
    for (GpuWork* node : nodes) {
      for (; !coming.empty() && coming.back().start <= node->start; coming.pop_back())
        begun.push_back(coming.back().correlation);
      if (begun.empty()) continue;
      node->launch = begun.back();
      begun.pop_back();
    }
  }
}

}  // namespace

void join_graph_nodes(Trace& trace) {
  tie_conditional_nodes(trace);
  const auto launch_of = [&](const GpuWork& node) { return std::pair(trace[node.stream].pid, node.launch); };
  for (Device& device : trace.devices) {
    std::vector<GpuWork> nodes;
    std::ranges::copy_if(device.work, std::back_inserter(nodes), may_be_node);
    std::erase_if(device.work, may_be_node);
    std::ranges::sort(nodes, {}, [&](const GpuWork& node) { return std::pair(launch_of(node), node.start); });
    GpuWork* graph = nullptr;
    for (const GpuWork& node : nodes) {
      // A collective stays a kernel of its own, since ranks wait for each other in it.
      if (trace[node.name] != "graph") {
        device.work.emplace_back(node).kind = WorkKind::kKernel;
        graph = nullptr;
      } else if (graph != nullptr && launch_of(node) == launch_of(*graph) &&
                 node.start - graph->end < kLongestPauseInGraph) {
        graph->end = std::max(graph->end, node.end);
      } else {
        graph = &device.work.emplace_back(node);
      }
    }
  }
}

}  // namespace gapscope::recording
