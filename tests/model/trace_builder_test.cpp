#include "collectors/model/trace_builder.h"

#include <catch2/catch.hpp>
#include <numeric>
#include <random>

namespace gapscope {

TEST_CASE("work is linked to its launch by process and correlation id") {
  TraceBuilder builder;
  for (const int64_t pid : {10, 20}) {
    builder.thread(pid, pid).cuda_calls.push_back({{pid, pid + 1}, builder.intern("anyName"), 7});
  }
  for (const auto& [pid, correlation] : {std::pair{20, 7U}, {10, 7U}, {10, 8U}}) {
    GpuWork work{{100, 110}};
    work.stream = builder.stream_id(pid, 0, 1);
    work.launch = correlation;
    builder.device(0).work.push_back(work);
  }
  const Trace trace = std::move(builder).finish();
  const auto& work = trace.devices.at(0).work;
  CHECK(trace.launch_of(work[0])->start == 20);
  CHECK(trace.launch_of(work[1])->start == 10);
  CHECK(trace.launch_of(work[2]) == nullptr);
}

TEST_CASE("every launch is found, among many threads and with ids in any order") {
  std::mt19937 random(GENERATE(1, 2, 3));
  std::vector<uint32_t> ids(3000);
  std::iota(ids.begin(), ids.end(), 1);
  for (int swaps = GENERATE(0, 3, 3000); swaps > 0; --swaps)
    std::swap(ids[random() % ids.size()], ids[random() % ids.size()]);
  TraceBuilder builder;
  for (Ns time = 0; const uint32_t id : ids) {
    builder.thread(1, random() % 9).cuda_calls.push_back({{time, time + 1}, StringId::kEmpty, id});
    const Ns start = ++time + static_cast<Ns>(random() % 200);
    GpuWork& work = builder.device(0).work.emplace_back(GpuWork{{start, start + 1}, id});
    work.stream = builder.stream_id(1, 0, 1);
    work.launch = id;
  }
  const Trace trace = std::move(builder).finish(2);
  CHECK(std::ranges::all_of(trace.devices[0].work, [&](const GpuWork& work) {
    return trace.launch_of(work) != nullptr && trace.launch_of(work)->correlation == work.size;
  }));
}

TEST_CASE("a nested driver call launches on behalf of the call around it") {
  TraceBuilder builder;
  builder.thread(1, 1).cuda_calls = {{{10, 10 + kMs}, builder.intern("cuLaunchKernel"), 6},
                                     {{0, 2 * kMs}, builder.intern("cudaLaunchKernel"), 5},
                                     {{1, 2 * kMs}, builder.intern("cudaLaunchKernel"), 5}};
  GpuWork work{{3 * kMs, 4 * kMs}};
  work.stream = builder.stream_id(1, 0, 1);
  work.launch = 6;
  builder.device(0).work.push_back(work);
  const Trace trace = std::move(builder).finish();
  CHECK(trace.threads[0].cuda_calls.size() == 1);
  CHECK(trace.threads[0].inner_cuda_calls.size() == 1);
  CHECK(trace[trace.launch_of(trace.devices[0].work[0])->name] == "cudaLaunchKernel");
}

TEST_CASE("events with impossible times are counted and left out") {
  TraceBuilder builder;
  builder.thread(1, 1).os_calls = {{{5, 4}}, {{0, INT64_MAX}}, {{1, 2}}};
  const Trace trace = std::move(builder).finish();
  CHECK(trace.threads[0].os_calls.size() == 1);
  CHECK_THAT(trace.warnings.at(0), Catch::Contains(": 2."));
}

TEST_CASE("API names lose their version suffixes") {
  CHECK(without_api_suffixes("cudaGetDeviceProperties_v2_v12000") == "cudaGetDeviceProperties");
  CHECK(without_api_suffixes("cudaMemcpy_ptds_v7000") == "cudaMemcpy");
  CHECK(without_api_suffixes("my_value") == "my_value");
}

}  // namespace gapscope
