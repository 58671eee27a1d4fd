#pragma once

#include <optional>
#include <string>

#include "probes/format/file.h"
#include "probes/outside/descriptor.h"

namespace gapscope::supervisor {

constexpr std::string_view kEndedEarly = "Recording ended early, near --max-size.";

// Appends whole blocks to the recording, and stops at the first that does not fit, or that the disk refuses.
class RecordingFile {
 public:
  RecordingFile(outside::Descriptor file, std::optional<uint64_t> max_bytes);

  template <typename Record>
  void add(const Record& record) {
    block_.add(record);
    if (block_.full()) flush();
  }

  void flush();
  void finish(int64_t time, bool program_runs_on = false);

  bool full() const { return full_; }

  // Whether the room that is left should go to totals and to the ending.
  bool nearly_full() const;

  // Empty while all is well.
  const std::string& failure() const { return failure_; }

 private:
  void append(std::string_view bytes);

  outside::Descriptor file_;
  uint64_t max_bytes_;
  uint64_t size_ = 0;
  bool full_ = false;
  rec::Block block_;
  std::string failure_;
};

}  // namespace gapscope::supervisor
