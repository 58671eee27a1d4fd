// JAX, and XLA beneath it.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {

const AdviceTable& jax_advice() {
  static const AdviceTable kRules = {
      {.causes = {Cause::kJitCompile},
       .in = {"Xla*", "jax/*"},
       .fix = "JAX recompiles a function for each shape and each static argument. Pad the inputs to a few shapes, and "
              "call jax.jit once, outside the loop. JAX_LOG_COMPILES=1 shows each compilation, and "
              "JAX_EXPLAIN_CACHE_MISSES=1 says why."},
      {.causes = {Cause::kSyncRoundtrip},
       .uses = "jax",
       .fix = "Each float(), print or `if` on a JAX array waits for the GPU. Keep the arrays on the GPU, and fetch "
              "them only every N steps with jax.device_get()."},
      {.causes = {Cause::kHostCompute},
       .uses = "jax",
       .when = [](const Situation& s) { return s.strikes_every_step() && s.culprit().tid == s.culprit().pid; },
       .fix = "The GPU waits for {what} in every step. If it works on arrays, move it into the jitted function. Or "
              "prepare the next batch on another thread."},
      {.causes = {Cause::kLaunchBound},
       .uses = "jax",
       .in = {"*Graph*"},
       .fix = "The step is compiled, but the GPU finishes it before JAX has dispatched the next. Use a larger batch, "
              "put several steps under jax.lax.scan, or send each batch ahead with jax.device_put()."},
      {.causes = {Cause::kLaunchBound},
       .uses = "jax",
       .fix = "Put the whole step under jax.jit, and a loop of small steps under jax.lax.scan."},
  };
  return kRules;
}

}  // namespace gapscope
