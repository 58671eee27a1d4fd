// An acquisition pipeline: 4 MB in from a card, 170 µs of compute, 64 kB out, and a thread that saves the results.
// The writer closes each full file while it holds the queue's lock, so the pipeline waits for the disk.
#include <array>
#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <thread>

#include "probes/machine/gpu/duration.cuh"
#include "probes/nvtx/nvtx.h"
#include "scenarios/harness/in_flight.h"
#include "scenarios/harness/step_loop.h"
#include "scenarios/parts/card.h"
#include "scenarios/parts/copy_timer.h"
#include "scenarios/parts/result_files.h"

namespace gapscope::scenario {

constexpr size_t kBlockSamples = size_t{2} << 20;
constexpr size_t kBins = 16384;
using Spectrum = std::array<uint32_t, kBins>;

// Each block of samples gives one spectrum: bin i is the sum of samples i, i + kBins and so on.
__global__ void fold_samples(const uint16_t* samples, uint32_t* bins, size_t blocks, int64_t ns) {
  const gpu::LastAtLeast duration(ns);
  const size_t bin = blockIdx.x * blockDim.x + threadIdx.x;
  for (size_t block = 0; block < blocks; ++block) {
    uint32_t sum = 0;
    for (size_t i = bin; i < kBlockSamples; i += kBins) sum += samples[block * kBlockSamples + i];
    bins[block * kBins + bin] = sum;
  }
}

class Writer {
 public:
  explicit Writer(const Settings& settings)
      : close_under_lock_(settings.variant == "close-locked"),
        period_(settings.number("writer-ms")),
        file_bytes_(settings.number("results-per-file") * sizeof(Spectrum)),
        files_(settings.text("folder"), 2 * file_bytes_, settings.text("fsync") == "on") {
    // Touch the queues' memory now, so that the pipeline does not pay for page faults.
    for (auto* queue : {&queue_, &taken_}) {
      queue->resize(2048);
      queue->clear();
    }
    thread_ = std::async(std::launch::async, [this] { save_results(); });
  }
  ~Writer() { done_ = true; }

  void push(const Spectrum* results, size_t count) {
    if (failed_) finish();
    const std::lock_guard lock(mutex_);
    queue_.insert(queue_.end(), results, results + count);
  }

  bool writing() const { return writing_; }

  // Returns the number of results that reached a file.
  size_t finish() {
    done_ = true;
    thread_.get();
    return files_.bytes_discarded() / sizeof(Spectrum);
  }

 private:
  void save_results() try {
    nvtx::name_this_thread("writer");
    auto wake = std::chrono::steady_clock::now();
    for (bool last = false; !last;) {
      std::this_thread::sleep_until(wake += period_);
      last = done_;
      const nvtx::Range range("save");
      writing_ = true;
      take_queue();
      files_.append(taken_.data(), taken_.size() * sizeof(Spectrum));
      if (files_.bytes_in_file() >= file_bytes_ || last) {
        std::unique_lock lock(mutex_, std::defer_lock);
        if (close_under_lock_) lock.lock();  // the fault: the pipeline needs this lock in every step
        files_.rotate_file();
      }
      files_.discard_closed();
      writing_ = false;
    }
  } catch (...) {
    failed_ = true;
    throw;
  }

  void take_queue() {
    taken_.clear();
    const std::lock_guard lock(mutex_);
    queue_.swap(taken_);
  }

  bool close_under_lock_;
  std::chrono::milliseconds period_;
  size_t file_bytes_;
  ResultFiles files_;
  std::mutex mutex_;
  std::vector<Spectrum> queue_;
  std::vector<Spectrum> taken_;
  std::atomic<bool> writing_ = false;
  std::atomic<bool> done_ = false;
  std::atomic<bool> failed_ = false;
  std::future<void> thread_;  // last, so that it is joined first
};

static Figures run_file_flush(const Settings& settings) {
  const size_t batch = settings.number("batch");
  const int64_t kernel_ns = settings.number("kernel-us") * int64_t{1000} * static_cast<int64_t>(batch);
  const auto stream = gpu::make_stream();
  const auto samples = gpu::device_array<uint16_t>(batch * kBlockSamples);
  const auto bins = gpu::device_array<uint32_t>(batch * kBins);
  const auto results = gpu::pinned_array<Spectrum>(2 * batch);
  const auto results_of = [&](size_t step) { return results.get() + step % 2 * batch; };
  const auto is_timed = [](size_t step) { return step % 16 == 1; };
  Card card(batch * kBlockSamples, settings.number("rate-mb") * 1e6);
  InFlight in_flight(2);
  CopyTimer timer;
  Writer writer(settings);

  const auto hand_over = [&](size_t step) {
    constexpr size_t kPerBin = kBlockSamples / kBins;
    const Spectrum* spectra = results_of(step);
    expect(spectra[0][0] == kPerBin - 1 + static_cast<uint16_t>(step) && spectra[batch - 1].back() == kPerBin,
           "a spectrum does not match its samples");
    if (is_timed(step)) timer.note(writer.writing());
    writer.push(spectra, batch);
  };
  // Double buffered: while the GPU works on one step, the host hands over the results of the one before.
  const Timing timing = run_steps(settings.seconds, [&](size_t step) {
    const uint16_t* buffer = card.next_buffer();
    if (is_timed(step)) timer.before_copy(stream);
    gpu::upload(samples.get(), buffer, batch * kBlockSamples, stream);
    if (is_timed(step)) timer.after_copy(stream);
    fold_samples<<<kBins / 256, 256, 0, stream.get()>>>(samples.get(), bins.get(), batch, kernel_ns);
    gpu::download(results_of(step)->data(), bins.get(), batch * kBins, stream);
    in_flight.end_step(stream);
    if (step > 0) hand_over(step - 1);
  });
  hand_over(timing.step_ns.size() - 1);
  expect(writer.finish() == timing.step_ns.size() * batch, "the files do not hold every result");

  const auto step_mb = static_cast<double>(batch * kBlockSamples * sizeof(uint16_t)) / 1e6;
  const double fill = card.peak_backlog_bytes() / (settings.number("card-mb") * 1e6);
  Figures figures = timing.figures({{"data_mb_per_s", "data taken", timing.steps_per_second() * step_mb, "MB/s"},
                                    {"card_fill_percent", "card's memory at its fullest", 100 * fill, "%"}});
  timer.add_to(figures);
  return figures;
}

Scenario file_flush() {
  return {.name = "file-flush",
          .summary = "A writer thread closes a file under the lock that an acquisition pipeline needs.",
          .variants = {{"close-locked", "the file is closed under the queue's lock"},
                       {"close-unlocked", "the file is closed with the lock released"}},
          .fixed = "close-unlocked",
          .seconds = 3.2,
          .options = {{"rate-mb", "0", "MB a second from the card; 0 for as much as the pipeline takes", 0, 1'000'000},
                      {"card-mb", "2048", "the card's own memory; past 100% a real card loses data", 1, 1'000'000},
                      {"batch", "1", "4 MB blocks in each step", 1, 64},
                      {"kernel-us", "170", "compute for each block", 1, 100'000},
                      {"results-per-file", "1200", "results after which the writer starts a new file", 1, 20'000},
                      {"writer-ms", "250", "how often the writer wakes", 1, 2000},
                      {.name = "fsync",
                       .initial = "off",
                       .help = "wait for the disk before closing",
                       .choices = {"off", "on"}},
                      {"folder", "", "where the files go, if not in the temporary folder; they are removed"}},
          .run = run_file_flush};
}

}  // namespace gapscope::scenario
