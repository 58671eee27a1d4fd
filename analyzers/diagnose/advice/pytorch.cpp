// PyTorch.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {
namespace {

// Making an FFT plan can show up as any of these causes.
const std::vector kPlanning = {Cause::kDriverCall, Cause::kModuleLoad, Cause::kJitCompile, Cause::kCudaAlloc,
                               Cause::kTinyCopies};

bool runs_torch(const Situation& s) { return s.index.names.uses("torch"); }

bool reads_a_number(const Situation& s) {
  return s.is_in("aten::item") || s.is_in("aten::is_nonzero") || s.is_in("aten::_local_scalar_dense");
}

bool compiles_attention(const Situation& s) {
  const bool attention = s.is_in("*scaled_dot_product*") || s.is_in("*ScaledDotProduct*") ||
                         s.is_in("*sdpa_attention*") || s.is_in("*cudnn_SDP*") ||
                         s.line_has("scaled_dot_product_attention(");
  return attention && s.task != Task::kCompile;
}

}  // namespace

const AdviceTable& pytorch_advice() {
  static const AdviceTable kRules = {
      {.causes = {Cause::kFileIo},
       .task = Task::kCheckpoint,
       .when = [](const Situation& s) { return s.is_in("*:load*") || s.is_in("*:_load*"); },
       .title = "Loading a checkpoint",
       .fix = "Load the checkpoint once, before the loop. With mmap=True, torch.load reads only what is used."},
      {.causes = {Cause::kFileIo},
       .task = Task::kCheckpoint,
       .title = "Saving a checkpoint",
       .fix =
           "Save less often. If the writing takes most of the time, torch.distributed.checkpoint.async_save does that "
           "in the background; the copy to the host still stops the loop."},

      {.causes = {Cause::kJitCompile},
       .when = compiles_attention,
       .title = "cuDNN compiles attention for each new length",
       .fix = "Pad the sequences to a few lengths, or turn cuDNN's attention off with "
              "torch.backends.cuda.enable_cudnn_sdp(False). The other backends take any length."},
      {.causes = {Cause::kJitCompile},
       .when = [](const Situation& s) { return s.task == Task::kCompile || s.basis == Basis::kCompilerCache; },
       .fix = "torch.compile compiles again for each new shape, or when another guard fails; TORCH_LOGS=recompiles "
              "says which. Pass dynamic=True or pad the inputs, and warm up before the loop."},
      {.causes = kPlanning,
       .uses = "torch",
       .in = {"libcufft*", "aten::*fft*"},
       .or_line = {"torch.fft."},
       .title = "Making FFT plans",
       .fix = "cuFFT needs a plan for each shape. Pad the signals to a few lengths; "
              "torch.backends.cuda.cufft_plan_cache.max_size sets how many plans are kept."},
      {.causes = {Cause::kJitCompile},
       .uses = "torch",
       .in = {"libcudnn*", "aten::*conv*", "torch/nn/modules/conv.py:*"},
       .fix = "cuDNN prepares its kernels again for each new shape. Pad the inputs to a few shapes, and run each once "
              "before the loop. If shapes must vary, leave torch.backends.cudnn.benchmark off."},

      {.task = Task::kEmptyCache,
       .fix = "Do not call torch.cuda.empty_cache() in the loop: the freed memory just has to be allocated again."},
      {.causes = {Cause::kCudaAlloc},
       .uses = "torch",
       .in = {"*Malloc", "*Free"},
       .when = [](const Situation& s) { return !s.is_set_up(); },
       .fix = "PyTorch's caching allocator has no free block of the requested size. Keep shapes steady, or set "
              "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."},
      {.task = Task::kPeerWait,
       .fix = "This process waits for other ranks. Analyse all ranks' traces together to see which rank is late."},
      {.causes = {Cause::kPageableCopy},
       .uses = "torch",
       .fix = "Pin the host tensors (pin_memory=True in the DataLoader, or .pin_memory()), and copy them with "
              "non_blocking=True."},
      {.causes = {Cause::kLaunchBound},
       .uses = "torch",
       .when = [](const Situation& s) { return !s.is_in("*Graph*"); },
       .fix = "Give each kernel more work (a larger batch), or launch fewer kernels: use torch.compile, with "
              "mode=\"reduce-overhead\" for CUDA graphs."},

      {.causes = {Cause::kTinyCopies},
       .uses = "torch",
       .when = [](const Situation& s) { return s.direction() == Direction::kToDevice; },
       .fix = "Each small GPU tensor that is created from host values needs its own blocking copy. Pack the values "
              "into one tensor, and make one copy."},
      {.causes = {Cause::kSyncRoundtrip, Cause::kTinyCopies},
       .in = {"aten::to", "aten::copy_"},
       .or_line = {".cpu()", ".cuda()", ".to("},
       .when = runs_torch,
       .fix = "A copy between host and GPU waits for the GPU. Copy with non_blocking=True and pinned memory, or less "
              "often."},
      {.causes = {Cause::kSyncRoundtrip, Cause::kTinyCopies},
       .in = {"aten::*"},
       .when = [](const Situation& s) { return !reads_a_number(s); },
       .fix = "{operator} waits for the GPU, like any operator whose output size depends on the data. Use a form with "
              "a fixed size, such as torch.where instead of a mask."},
      {.causes = {Cause::kSyncRoundtrip},
       .in = {"torch/cuda/*:synchronize"},
       .fix = "Take synchronize() out of the loop. To time a step, record two torch.cuda.Event objects, and read them "
              "later."},
      {.causes = {Cause::kSyncRoundtrip, Cause::kTinyCopies},
       .when = runs_torch,
       .fix = "Each .item(), float(), print or `if` on a GPU tensor waits for the GPU, and so does indexing by a mask. "
              "Select values with torch.where, keep running totals in a tensor, and read it only every N steps."},
  };
  return kRules;
}

}  // namespace gapscope
