// PyTorch.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {
namespace {

bool runs_operators(const Situation& s) { return s.index.ranges.has(s.tally->main_thread(), RangeKind::kOperator); }

}  // namespace

const AdviceTable& pytorch_advice() {
  static const AdviceTable kRules = {
      {.causes = {Cause::kInputWait},
       .task = Task::kLoader,
       .in = {"*SingleProcess*"},
       .title = "Waiting for the data loader",
       .fix = "This DataLoader has no workers, so it loads each batch while the GPU waits. Set num_workers, and "
              "pin_memory=True."},
      {.causes = {Cause::kInputWait},
       .task = Task::kLoader,
       .title = "Waiting for the data loader",
       .fix = "Raise the DataLoader's num_workers and prefetch_factor, set persistent_workers=True, or make each "
              "sample cheaper to load."},
      {.causes = {Cause::kFileIo},
       .task = Task::kCheckpoint,
       .title = "Saving or loading a checkpoint",
       .fix = "Save less often, or copy the state to host memory and write it in the background "
              "(torch.distributed.checkpoint.async_save does both)."},
      {.causes = {Cause::kJitCompile},
       .when = [](const Situation& s) { return s.task == Task::kCompile || s.basis == Basis::kCompilerCache; },
       .fix = "Warm up with every input shape before the loop. If it compiles again and again, TORCH_LOGS=recompiles "
              "says why; pad the inputs or pass dynamic=True."},
      {.task = Task::kEmptyCache,
       .fix = "Do not call torch.cuda.empty_cache() in the loop: the memory is allocated again."},
      {.task = Task::kPeerWait,
       .fix = "This process waits for other ranks. Analyse all ranks' traces together to see which."},
      {.causes = {Cause::kPageableCopy},
       .in = {"aten::*"},
       .fix = "Pin the host tensors (pin_memory=True in the DataLoader, or .pin_memory()), and copy them with "
              "non_blocking=True."},
      {.causes = {Cause::kLaunchBound},
       .when = runs_operators,
       .fix = "Give each kernel more to do (a larger batch), or launch fewer: torch.compile, with "
              "mode=\"reduce-overhead\" for CUDA graphs."},
      {.causes = {Cause::kSyncRoundtrip, Cause::kTinyCopies},
       .in = {"aten::item", "aten::is_nonzero", "aten::_local_scalar_dense"},
       .fix = "Each .item(), float() or `if` on a GPU tensor waits for the GPU. Keep running totals in a tensor, and "
              "read it every so many steps."},
      {.causes = {Cause::kSyncRoundtrip, Cause::kTinyCopies},
       .in = {"aten::to", "aten::copy_"},
       .fix = "A copy between host and GPU waits for the GPU. Copy with non_blocking=True and pinned memory, or less "
              "often."},
      {.causes = {Cause::kSyncRoundtrip, Cause::kTinyCopies},
       .in = {"aten::*"},
       .fix = "{operator} waits for the GPU, as operators do whose result's size depends on the data. Use a form of "
              "fixed size, such as torch.where in place of a mask."},
  };
  return kRules;
}

}  // namespace gapscope
