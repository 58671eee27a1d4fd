// The real probe, fed buffers by a stand-in for CUPTI.
#ifdef GAPSCOPE_STAND_IN_GPU
#include <fmt/format.h>

#include <catch2/catch.hpp>

#include "collectors/recording/recording.h"
#include "tests/support/scratch.h"

namespace gapscope {
namespace {

constexpr size_t kStepsOfStalls = 120;

Trace record_stand_in(const std::string& behaviour) {
  const testing::Scratch scratch;
  const std::string folder = GAPSCOPE_RECORDED_DIR;
  const std::string library = folder + "/libstand_in_gpu.so";
  const auto result =
      testing::run_gapscope({"record", "-o", scratch.path("run"), "--cupti", library, "--", folder + "/stalls", "none"},
                            {"GPU_LIBRARY=" + library, "STAND_IN=" + behaviour});
  REQUIRE(result.exit_code == 0);
  return load_recording(scratch.path("run"), {});
}

TEST_CASE("every kind of CUPTI record reaches the trace") {
  const Trace trace = record_stand_in("varied");
  const auto& work = trace.devices.at(0).work;
  REQUIRE(work.size() == 4 * kStepsOfStalls);
  CHECK((work[0].kind == WorkKind::kCopy && work[0].direction == Direction::kToHost && work[0].pageable));
  CHECK(uint64_t{work[0].size} == 4096);
  CHECK((work[1].kind == WorkKind::kMemset && work[2].kind == WorkKind::kGraph));

  const GpuWork& kernel = work[3];
  CHECK(trace[kernel.name] == "step_kernel");
  CHECK(uint64_t{kernel.size} == 64);
  CHECK(kernel.length() == kMs);
  CHECK(trace[kernel.stream].id == 7);
  REQUIRE(trace.launch_of(kernel) != nullptr);
  CHECK(kernel.start - trace.launch_of(kernel)->start == 1500);

  const Thread& thread = trace[kernel.launcher];
  CHECK(thread.tid == thread.pid);
  std::vector<std::string> first_calls;
  for (size_t i = 0; i < 3; ++i) first_calls.push_back(trace[thread.cuda_calls.at(i).name]);
  // Ten queries are one call, and cudaGetDevice is not worth its cost.
  CHECK(first_calls == std::vector<std::string>{"cudaEventQuery", "cudaLaunchKernel", "cudaStreamSynchronize"});
  CHECK(std::ranges::count(thread.pauses, PauseKind::kModuleLoad, &Pause::kind) == kStepsOfStalls);
  CHECK(thread.ranges.size() == kStepsOfStalls);
}

TEST_CASE("the CUPTI of CUDA 12.1 is known, though it gives the version of CUDA 11.8") {
  CHECK(record_stand_in("cuda-12.1").devices.at(0).work.size() == kStepsOfStalls);
}

TEST_CASE("where CUPTI loses whole graphs, they are timed by their nodes") {
  const Trace trace = record_stand_in("graphs-12.4");
  const auto& work = trace.devices.at(0).work;
  REQUIRE(work.size() == kStepsOfStalls);
  for (const GpuWork& graph : work) CHECK((graph.kind == WorkKind::kGraph && graph.length() == kMs));
  CHECK_THAT(fmt::format("{}", fmt::join(trace.warnings, " ")), Catch::Contains("conditional nodes"));
}

TEST_CASE("CUPTI's times stay on the host's clock when the wall clock is set") {
  const Trace trace = record_stand_in("clock-set");
  const auto& work = trace.devices.at(0).work;
  REQUIRE(work.size() == kStepsOfStalls);
  const auto& steps = trace[work[0].launcher].ranges;
  for (size_t i = 0; i < work.size(); ++i) CHECK(steps.at(i).contains(work[i].start + work[i].length() / 2));
}

}  // namespace
}  // namespace gapscope
#endif
