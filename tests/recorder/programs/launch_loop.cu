// usage: launch_loop KERNEL_US SECONDS
// Launches kernels back to back (KERNEL_US 0), or each followed by a sync. The kernels keep their own times, so the
// gaps that it prints are measured the same way under every tool, and under none.
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "tests/recorder/programs/device_clock.cuh"

struct Gaps {
  uint64_t last_end;
  uint64_t longest;
  uint64_t long_ones;
};

constexpr uint64_t kLongGapNs = 200'000;

__global__ void timed_kernel(Gaps* gaps, uint64_t ns, bool first) {
  const uint64_t start = device_ns();
  const uint64_t gap = first ? 0 : start - gaps->last_end;
  if (gap > gaps->longest) gaps->longest = gap;
  if (gap > kLongGapNs) ++gaps->long_ones;
  gaps->last_end = spin_from(start, ns);
}

int main(int argc, char** argv) {
  using Clock = std::chrono::steady_clock;
  Gaps* on_device = nullptr;
  if (argc != 3 || cudaMalloc(&on_device, sizeof(Gaps)) != cudaSuccess) {
    std::fputs("usage: launch_loop KERNEL_US SECONDS, on a machine with a GPU\n", stderr);
    return 2;
  }
  const uint64_t ns = std::strtoull(argv[1], nullptr, 10) * 1000;
  const int batch = ns == 0 ? 10'000 : 200;
  Gaps gaps{};

  double mean = 0;
  for (const double seconds : {0.3, std::atof(argv[2])}) {  // the first round warms up
    int batches = 0;
    cudaMemset(on_device, 0, sizeof(Gaps));
    const auto begun = Clock::now();
    for (; Clock::now() - begun < std::chrono::duration<double>(seconds); ++batches) {
      for (int i = 0; i < batch; ++i) {
        timed_kernel<<<1, 1>>>(on_device, ns, batches == 0 && i == 0);
        if (ns > 0) cudaStreamSynchronize(nullptr);
      }
    }
    if (cudaMemcpy(&gaps, on_device, sizeof gaps, cudaMemcpyDeviceToHost) != cudaSuccess) return 2;
    mean = std::chrono::duration<double, std::micro>(Clock::now() - begun).count() / batch / batches;
  }
  std::printf("step_us %.3f longest_gap_us %.0f long_gaps %llu\n", mean, gaps.longest / 1e3,
              static_cast<unsigned long long>(gaps.long_ones));
}
