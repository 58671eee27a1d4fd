// PyTorch's DataLoader, and pools of workers that do the same job.

#include "analyzers/diagnose/advice/rule.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

constexpr std::string_view kLoaderTitle = "Waiting for the data loader";
constexpr std::string_view kPoolTitle = "Waiting for a pool of workers";
constexpr const char* kEndingWorkers = "torch/utils/data/dataloader.py:_shutdown_workers";
constexpr double kMostly = 0.5;
constexpr double kNoticeably = 0.02;

// The loader ends its workers, forks new ones, and waits for their first batch.
double share_in_restarts(const Situation& s) {
  Ns for_new_workers = 0;
  Ns all = 0;
  for (const Tally::Example& example : s.tally->examples) {
    if (example.chain.hops().empty()) continue;
    const Thread& worker = s.index.trace[example.chain.last().thread];
    const auto& seen = s.index.trace[s.index.names.process(worker.pid).main_thread].sightings;
    all += example.length();
    for_new_workers += !seen.empty() && seen.front().start > example.gap.start ? example.length() : 0;
  }
  return share_of(for_new_workers, all) + s.share_in("torch/utils/data/dataloader.py:_get_iterator") +
         s.share_in(kEndingWorkers);
}

// Persistent workers start too, as those of a validation loader do after the first epoch, but only once.
bool ends_workers(const Situation& s) { return s.share_in(kEndingWorkers) > 0; }

bool mostly_restarts(const Situation& s) {
  return !s.figures.warm_up && (ends_workers(s) || s.figures.stalls.count > 2) && share_in_restarts(s) >= kMostly;
}
bool also_restarts(const Situation& s) {
  return !s.figures.warm_up && ends_workers(s) && !mostly_restarts(s) && share_in_restarts(s) >= kNoticeably;
}

bool has_no_workers(const Situation& s) {
  return s.is_in("*SingleProcess*") || (!s.is_in_other_process() && s.is_in("torch/utils/data/_utils/fetch.py:fetch"));
}

bool reads_files(const Situation& s) { return s.doing == Cause::kFileIo; }

// One CPU is the launching thread's.
bool fills_its_cpus(const Situation& s) {
  return s.allowed_cpus() > 0 && s.workers() > 1 && s.workers() + 1 >= s.allowed_cpus();
}

bool has_cpus_to_spare(const Situation& s) { return s.allowed_cpus() > 0 && s.workers() > 0; }

bool frees_shared_memory(const Situation& s) {
  return s.is_in("*MapAllocator::*") || s.culprit().path.starts_with("/dev/shm/");
}

}  // namespace

const AdviceTable& loader_advice() {
  static const AdviceTable kRules = {
      {.causes = {Cause::kInputWait},
       .task = Task::kLoader,
       .when = mostly_restarts,
       .title = "Restarting the data loader's workers",
       .fix = "The DataLoader shuts down its workers after each epoch, and the GPU waits while new ones start and load "
              "their first batch. Set persistent_workers=True."},
      {.causes = {Cause::kInputWait},
       .task = Task::kLoader,
       .when = has_no_workers,
       .title = kLoaderTitle,
       .fix = "This DataLoader has no workers, so it loads each batch while the GPU waits. Set num_workers."},
      {.causes = {Cause::kInputWait},
       .task = Task::kLoader,
       .when = reads_files,
       .title = kLoaderTitle,
       .fix = "The loader's workers wait for storage. Copy the data to a local disk, or read fewer and larger files. A "
              "higher num_workers keeps more reads in flight."},
      {.causes = {Cause::kInputWait},
       .task = Task::kLoader,
       .when = fills_its_cpus,
       .title = kLoaderTitle,
       .fix = "The loader's {workers} workers already fill the job's {allowed_cpus} CPUs, so a higher num_workers "
              "cannot help. Make each sample cheaper to load: do the work once beforehand, or move it to the GPU."},
      {.causes = {Cause::kInputWait},
       .task = Task::kLoader,
       .when = has_cpus_to_spare,
       .title = kLoaderTitle,
       .fix =
           "Make each sample cheaper to load, or raise the DataLoader's num_workers. It is now {workers}, and the job "
           "may use {allowed_cpus} CPUs."},
      {.causes = {Cause::kInputWait},
       .task = Task::kLoader,
       .title = kLoaderTitle,
       .fix = "Make each sample cheaper to load, or raise the DataLoader's num_workers."},
      {.causes = {Cause::kInputWait},
       .task = Task::kLoader,
       .when = also_restarts,
       .fix = "Also set persistent_workers=True, since the workers are forked again for each epoch.",
       .adds = true},
      {.causes = {Cause::kPageFaults, Cause::kHostCompute},
       .uses = "torch",
       .in = {"munmap"},
       .when = frees_shared_memory,
       .title = "Freeing the data loader's batches",
       .fix = "Each batch arrives in shared memory, which this thread has to unmap. With pin_memory=True the "
              "DataLoader's own thread does that."},

      {.causes = {Cause::kInputWait},
       .in = {"concurrent/futures/process.py:*", "multiprocessing/pool.py:*"},
       .when = fills_its_cpus,
       .title = kPoolTitle,
       .fix = "The pool's {workers} workers already fill the job's {allowed_cpus} CPUs. Make {what} cheaper, or "
              "collect its results a step later."},
      {.causes = {Cause::kInputWait},
       .in = {"concurrent/futures/process.py:*", "multiprocessing/pool.py:*"},
       .title = kPoolTitle,
       .fix = "Make {what} cheaper, give the pool more workers (max_workers, or processes for multiprocessing.Pool), "
              "or collect its results a step later."},
  };
  return kRules;
}

}  // namespace gapscope
