// Triton's kernels, where the program writes its own.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {
namespace {

bool is_own_kernel(const Situation& s) { return !s.is_in("torch/_inductor/*") && !s.is_in("torch/_dynamo/*"); }

}  // namespace

const AdviceTable& triton_advice() {
  static const AdviceTable kRules = {
      {.causes = {Cause::kJitCompile},
       .in = {"triton/runtime/autotuner.py:_bench"},
       .when = is_own_kernel,
       .title = "Autotuning a Triton kernel",
       .fix = "Triton tunes the kernel again for each value of the arguments in autotune's key. Round those values to "
              "a few, or pass cache_results=True to keep the results between runs."},
      {.causes = {Cause::kJitCompile},
       .in = {"triton/runtime/jit.py:*"},
       .when = is_own_kernel,
       .title = "Compiling a Triton kernel",
       .fix = "Triton compiles the kernel again for each value of a tl.constexpr argument. If the value varies, make "
              "it an ordinary argument, or round it with triton.next_power_of_2(). do_not_specialize stops Triton from "
              "specialising on integers."},
  };
  return kRules;
}

}  // namespace gapscope
