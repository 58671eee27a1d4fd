// Calls of other services from the loop: HTTP, databases, trackers and logs.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {

const AdviceTable& services_advice() {
  static const AdviceTable kRules = {
      {.causes = {Cause::kInputWait, Cause::kSleep, Cause::kOutputWait},
       .in = {"http/client.py:*", "httpx/*", "urllib3/*", "grpc/*", "redis/*", "psycopg*", "pymongo/*", "botocore/*",
              "wandb/*", "mlflow/*"},
       .title = "Waiting for a server's response",
       .fix = "The loop is blocked until the server responds. Send the request from a background thread "
              "(ThreadPoolExecutor.submit), or less often. If it fetches input, send it a step ahead."},
      {.causes = {Cause::kOutputWait},
       .in = {"logging/*", "tqdm/*"},
       .or_line = {"print("},
       .fix = "The reader of this output is too slow, and its pipe is full. Log less, write to a file, or put a "
              "logging.handlers.QueueHandler in between."},
      {.causes = {Cause::kFileIo, Cause::kHostCompute},
       .in = {"logging/*"},
       .fix =
           "Log less often, or put a logging.handlers.QueueHandler in between, so that another thread writes the log."},
      {.causes = {Cause::kLockWait},
       .in = {"flock", "fcntl*", "lockf*", "filelock/*"},
       .fix = "Another process holds this file lock. Hold the lock for less time, or give each process a file of its "
              "own."},
  };
  return kRules;
}

}  // namespace gapscope
