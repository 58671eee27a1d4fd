// The GPU's time, as it is worked out for a job that was seen only from outside.

#include <catch2/catch.hpp>

#include "tests/recording/made_up.h"

namespace gapscope::testing {
namespace {

// In each 20 ms the thread is in one CUDA call for half of the time, and in its own code for the rest, or in a launch.
double idle_share(std::string_view call, uint32_t busy_by_nvml, bool computes = true) {
  const auto stack_at = [](char offset) { return std::string{1, offset}; };
  MadeUp recording(rec::Session{{1}, "test", 0, 0, true});
  recording.add(rec::Gpu{{1}, 0, "", "GPU"}, rec::Module{{}, 1, "/app"}, rec::Symbol{{}, 1, 1, call},
                rec::Symbol{{}, 1, 2, computes ? "prepare" : "cudaLaunchKernel"},
                rec::Utilisation{on_thread(0, 1, 1), busy_by_nvml, 10});
  for (int ms = 0; ms < 1000; ++ms)
    recording.add(rec::NativeLook{on_thread(1, ms + 0.5, ms + 0.5), stack_at(ms % 20 < 10 ? 1 : 2)});
  const Trace trace = recording.finish();
  REQUIRE(trace.estimated);
  Ns busy = 0;
  for (const GpuWork& work : trace.devices.at(0).work) busy += work.length();
  return 1 - static_cast<double>(busy) / kSecond;
}

}  // namespace

TEST_CASE("after a sync, the GPU is idle for as long as the thread is away") {
  CHECK(idle_share("cudaStreamSynchronize", 50) == Approx(0.5).margin(0.01));
  CHECK(idle_share("cudaStreamSynchronize", 55) == Approx(0.5).margin(0.01));
}

TEST_CASE("with no sync, NVML says how much of the thread's time away is hidden by queued work") {
  CHECK(idle_share("cudaLaunchKernel", 100) == Approx(0).margin(0.01));
  CHECK(idle_share("cudaLaunchKernel", 80) == Approx(0.2).margin(0.01));
}

TEST_CASE("a GPU that another stream keeps busy is not idle after a sync") {
  CHECK(idle_share("cudaStreamSynchronize", 100) == Approx(0).margin(0.01));
}

TEST_CASE("idle time that only NVML sees lies between launches") {
  CHECK(idle_share("cudaLaunchKernel", 40, false) == Approx(0.6).margin(0.01));
}

}  // namespace gapscope::testing
