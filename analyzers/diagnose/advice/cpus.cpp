// For a job that has too few CPUs.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {
namespace {

bool is_confined(const Situation& s) {
  const int64_t allowed = s.allowed_cpus();
  return allowed > 0 && allowed < s.machine_cpus() &&
         (s.cause == Cause::kPreempted ? s.is_in_other_process() || !s.is_on_other_thread() || s.workers() >= allowed
                                       : s.workers() > allowed);
}

}  // namespace

const AdviceTable& cpus_advice() {
  static const AdviceTable kRules = {
      {.causes = {Cause::kPreempted, Cause::kInputWait},
       .when = is_confined,
       .title = "Confined to too few CPUs",
       .fix = "The job may run on only {allowed_cpus} of the machine's {machine_cpus} CPUs, so more workers cannot "
              "help. Widen its affinity: look for taskset, sched_setaffinity or OMP_PROC_BIND, and under Slurm raise "
              "--cpus-per-task."},
      {.causes = {Cause::kCpuThrottled},
       .uses = "torch",
       .fix = "PyTorch sizes its thread pool for the whole machine, and so uses up the CPU quota early in each period. "
              "Call torch.set_num_threads() or set OMP_NUM_THREADS, to no more than the quota's CPUs, or raise the "
              "container's CPU limit."},
      {.causes = {Cause::kCpuThrottled},
       .language = Language::kPython,
       .fix = "Thread pools are sized for the whole machine, and so use up the CPU quota early in each period. Set "
              "OMP_NUM_THREADS, and the number of workers, to no more than the quota's CPUs, or raise the container's "
              "CPU limit."},
  };
  return kRules;
}

}  // namespace gapscope
