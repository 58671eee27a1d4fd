#pragma once

#include "analyzers/diagnose/observations/observations.h"
#include "collectors/model/trace_builder.h"

namespace gapscope::testing {

// A trace of one process, whose thread 1 launches all the work.
class Sketch {
 public:
  Sketch() { builder.device(0).copy_engines = 2; }

  // These queue the work in a call that ends before it starts, unless `call` says when.
  GpuWork& kernel(const std::string& name, Interval time, int stream = 1, Interval call = {}) {
    GpuWork& work = add(name, "cudaLaunchKernel", time, stream, call);
    work.size = 1'000'000;
    return work;
  }

  GpuWork& copy(Direction direction, Interval time, int stream = 1, const std::string& api = "cudaMemcpyAsync") {
    GpuWork& work = add(direction == Direction::kToDevice ? "upload" : "download", api, time, stream, {});
    work.kind = WorkKind::kCopy;
    work.direction = direction;
    work.size = 4'000'000;
    return work;
  }

  Thread& thread(int64_t tid) { return builder.thread(1, tid); }
  void cuda_call(int64_t tid, const std::string& name, Interval time) {
    thread(tid).cuda_calls.push_back({time, builder.intern(name), ++correlation_});
  }
  void os_call(int64_t tid, const std::string& name, Interval time) {
    thread(tid).os_calls.push_back({time, builder.intern(name)});
  }

  std::optional<Observation> find(const std::string& kind, const std::vector<KernelProfile>& profiles = {},
                                  const Scope& scope = {}) {
    const Trace trace = std::move(builder).finish();
    for (const Observation& observation : observe(trace, Names(trace), find_gaps(trace, scope), profiles)) {
      if (observation.kind == kind) return observation;
    }
    return std::nullopt;
  }

  TraceBuilder builder;

 private:
  GpuWork& add(const std::string& name, const std::string& api, Interval time, int stream, Interval call) {
    cuda_call(1, api, call.empty() ? Interval{time.start - 3 * kUs, time.start - 2 * kUs} : call);
    GpuWork work{time};
    work.name = builder.intern(name);
    work.stream = builder.stream_id(1, 0, stream);
    work.launch = correlation_;
    return builder.device(0).work.emplace_back(work);
  }

  uint32_t correlation_ = 0;
};

// From `start` to `end` microseconds into the step of this number, where a step is a millisecond.
constexpr Interval in_step(int step, Ns start, Ns end) { return {step * kMs + start * kUs, step * kMs + end * kUs}; }

}  // namespace gapscope::testing
