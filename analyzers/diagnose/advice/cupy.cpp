// CuPy.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {
namespace {

constexpr std::string_view kKeepPool =
    "The stream-ordered pool gives its memory back at each synchronisation, since its release threshold is 0. Raise "
    "the threshold with cupy.cuda.runtime.memPoolSetAttribute() and cudaMemPoolAttrReleaseThreshold, or use CuPy's "
    "default pool.";

bool has_no_torch(const Situation& s) { return !s.index.names.uses("torch"); }

}  // namespace

const AdviceTable& cupy_advice() {
  static const AdviceTable kRules = {
      {.task = Task::kTransform,
       .in = {"cupy*"},
       .title = "Making FFT plans",
       .fix = "cuFFT needs a plan for each shape, and CuPy keeps only the last 16. Raise that limit with "
              "cupy.fft.config.get_plan_cache().set_size(), or pad the signals to a few lengths."},
      {.causes = {Cause::kJitCompile},
       .in = {"cupy/cuda/compiler.py:*"},
       .title = "Compiling CuPy's kernels",
       .fix = "CuPy compiles a kernel for each new operation and type. Run each once before the loop, and keep "
              "CUPY_CACHE_DIR on a disk that outlives the job."},
      {.causes = {Cause::kCudaAlloc}, .uses = "cupy", .in = {"*Async"}, .fix = kKeepPool},
      {.causes = {Cause::kCudaAlloc},
       .uses = "cupy",
       .when = [](const Situation& s) { return s.basis == Basis::kPoolTrim; },
       .fix = kKeepPool},
      {.causes = {Cause::kCudaAlloc},
       .or_line = {"free_all_blocks("},
       .fix = "Do not call free_all_blocks() in the loop: the freed memory just has to be allocated again."},
      {.causes = {Cause::kSyncRoundtrip},
       .uses = "cupy",
       .when = has_no_torch,
       .fix = "Each .get(), float() or `if` on a CuPy array waits for the GPU. Keep the value in an array, select with "
              "cupy.where, and read it back less often."},
      {.causes = {Cause::kLaunchBound},
       .uses = "cupy",
       .when = has_no_torch,
       .fix = "Each operation on a CuPy array is a launch. Fuse them with @cupy.fuse or an ElementwiseKernel, or work "
              "on larger arrays."},
  };
  return kRules;
}

}  // namespace gapscope
