// usage: launch_loop KERNEL_US SECONDS
//        launch_loop FOLDER turns        does that whenever the benchmark writes the two numbers to the pipe FOLDER/ask
// Launches kernels back to back (KERNEL_US 0), or each followed by a sync. The kernels keep their own times, so the
// gaps that it prints are measured the same way under every tool, and under none.
#include <sched.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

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

void time_launches(Gaps* on_device, uint64_t kernel_us, double wanted_seconds, std::ostream& out) {
  using Clock = std::chrono::steady_clock;
  const int batch = kernel_us == 0 ? 2000 : 50;
  Gaps gaps{};
  double mean = 0;
  for (const double seconds : {wanted_seconds / 10, wanted_seconds}) {  // the first round warms up
    int batches = 0;
    cudaMemset(on_device, 0, sizeof(Gaps));
    const auto begun = Clock::now();
    for (; Clock::now() - begun < std::chrono::duration<double>(seconds); ++batches) {
      for (int i = 0; i < batch; ++i) {
        timed_kernel<<<1, 1>>>(on_device, kernel_us * 1000, batches == 0 && i == 0);
        if (kernel_us > 0) cudaStreamSynchronize(nullptr);
      }
    }
    if (cudaMemcpy(&gaps, on_device, sizeof gaps, cudaMemcpyDeviceToHost) != cudaSuccess) std::exit(2);
    mean = std::chrono::duration<double, std::micro>(Clock::now() - begun).count() / batch / batches;
  }
  out << "step_us " << mean << " longest_gap_us " << gaps.longest / 1000 << " long_gaps " << gaps.long_ones << '\n';
}

// CPUs differ by more than the tools do, so all who take turns do so on the same one.
void move_to_last_cpu() {
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  for (int cpu = 0; CPU_COUNT(&cpus) > 1; ++cpu) CPU_CLR(cpu, &cpus);
  sched_setaffinity(0, sizeof cpus, &cpus);
}

int main(int argc, char** argv) {
  Gaps* on_device = nullptr;
  if (argc != 3 || cudaMalloc(&on_device, sizeof(Gaps)) != cudaSuccess) {
    std::fputs("usage: launch_loop KERNEL_US SECONDS, on a machine with a GPU\n", stderr);
    return 2;
  }
  if (argv[2] != std::string("turns")) {
    time_launches(on_device, std::strtoull(argv[1], nullptr, 10), std::atof(argv[2]), std::cout);
    return 0;
  }
  move_to_last_cpu();
  const std::string folder = argv[1];
  uint64_t kernel_us = 0;
  for (double seconds = 0; std::ifstream(folder + "/ask") >> kernel_us >> seconds;) {
    std::ofstream answer(folder + "/answer");
    time_launches(on_device, kernel_us, seconds, answer);
  }
}
