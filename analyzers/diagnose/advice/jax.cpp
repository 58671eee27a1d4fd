// JAX, and XLA beneath it.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {

const AdviceTable& jax_advice() {
  static const AdviceTable kRules = {
      {.causes = {Cause::kJitCompile},
       .in = {"Xla*"},
       .fix = "Warm up with every input shape before the loop, or pad the inputs to a few shapes. In JAX, "
              "JAX_EXPLAIN_CACHE_MISSES=1 says why it compiles again."},
  };
  return kRules;
}

}  // namespace gapscope
