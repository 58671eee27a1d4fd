// Hugging Face's Transformers.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {

const AdviceTable& transformers_advice() {
  static const AdviceTable kRules = {
      {.task = Task::kCheckpoint,
       .in = {"transformers/trainer.py:_save_checkpoint"},
       .title = "Saving a checkpoint",
       .fix = "Save less often, with save_steps in TrainingArguments. save_only_model=True writes less, but training "
              "cannot resume from it."},
      {.causes = {Cause::kLaunchBound, Cause::kHostCompute, Cause::kSyncRoundtrip, Cause::kTinyCopies},
       .in = {"transformers/generation/utils.py:generate"},
       .fix = "generate() runs Python for each layer of each token, and the GPU finishes sooner than Python can "
              "launch. Generate for more prompts at once, or pass cache_implementation=\"static\", which compiles the "
              "model into CUDA graphs."},
      {.causes = {Cause::kJitCompile},
       .in = {"transformers/trainer.py:*"},
       .when = [](const Situation& s) { return s.figures.stalls.count > 1; },
       .fix = "Set the data collator's pad_to_multiple_of, so that there are only a few lengths.",
       .adds = true},
      {.causes = {Cause::kInputWait},
       .task = Task::kLoader,
       .in = {"transformers/trainer.py:*"},
       .fix = "In TrainingArguments the loader's settings begin with dataloader_, as in dataloader_num_workers.",
       .adds = true},
  };
  return kRules;
}

}  // namespace gapscope
