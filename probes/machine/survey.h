// What `gapscope probe` finds: the machine's facts together with its measured latencies and bandwidths.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "probes/machine/facts.h"
#include "probes/machine/timing.h"

namespace gapscope::machine {

enum class Unit { kNanoseconds, kBytesPerSecond };

struct Measurement {
  std::string key;   // ends in its unit: "fsync_ns"
  std::string what;  // for the reader
  Unit unit = Unit::kNanoseconds;
  Spread spread;
};

struct Skipped {
  std::string what;
  std::string why;
};

struct Survey {
  Facts facts;
  std::vector<Measurement> measurements;
  std::vector<Skipped> skipped;
};

struct SurveySettings {
  std::filesystem::path folder = ".";  // on the disk to measure
  std::filesystem::path gpu_library;   // the GPU half; empty to leave the GPU alone
  int device = 0;                      // the CUDA device number
  int64_t budget_ns = 250'000'000;     // for each measurement
};

Survey survey_machine(const SurveySettings& settings);

// The parts of survey_machine. Each adds measurements, or says why it cannot.
void measure_wakeups(Survey& survey, int64_t budget_ns);
void measure_memory(Survey& survey, int64_t budget_ns, const std::filesystem::path& root = "/");
void measure_disk(Survey& survey, int64_t budget_ns, const std::filesystem::path& folder);

// The GPU half's one entry point. It also gives the device's PCI address, by which NVML finds the same GPU.
extern "C" void gapscope_measure_gpu(Survey& survey, const SurveySettings& settings, std::string& pci_address);

}  // namespace gapscope::machine
