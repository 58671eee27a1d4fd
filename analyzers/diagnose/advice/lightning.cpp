// Lightning.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {

const AdviceTable& lightning_advice() {
  static const AdviceTable kRules = {
      {.task = Task::kCheckpoint,
       .in = {"*lightning*/*:*save_checkpoint", "*lightning*/*:_remove_checkpoint"},
       .when = [](const Situation& s) { return !s.is_in("*/async_plugin.py:*"); },
       .title = "Saving a checkpoint",
       .fix = "Save less often, with ModelCheckpoint's every_n_train_steps or train_time_interval. Or write in the "
              "background, with Trainer(plugins=[AsyncCheckpointIO()])."},
      {.causes = {Cause::kSyncRoundtrip, Cause::kTinyCopies},
       .in = {"*lightning*/*/logger_connector/*", "*lightning*/*/progress/*"},
       .fix = "Reading a logged value from the GPU makes the host wait for it. Raise the Trainer's log_every_n_steps "
              "and the progress bar's refresh_rate, and log fewer values with prog_bar=True."},
  };
  return kRules;
}

}  // namespace gapscope
