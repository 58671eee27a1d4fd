#pragma once

#include <sstream>

#include "collectors/recording/recording.h"
#include "probes/format/file.h"

namespace gapscope::testing {

inline Trace load_bytes(const std::string& bytes) {
  std::istringstream stream(bytes);
  return load_recording(stream, "made-up", {});
}

// A recording written record by record, whose clock starts at 0.
class MadeUp {
 public:
  explicit MadeUp(const rec::Session& session) { add(session); }
  explicit MadeUp(uint64_t sample_period = 0) : MadeUp(rec::Session{{}, "test", 0, sample_period}) {}

  MadeUp& add(const auto&... records) {
    (block_.add(records), ...);
    return *this;
  }

  // Ends the block, and returns the file so far.
  const std::string& bytes() { return block_.empty() ? bytes_ : bytes_ += block_.pack(); }

  Trace finish(Ns end = kSecond) { return load_bytes(add(rec::Finish{{0, 0, end, end}}).bytes()); }

 private:
  std::string bytes_ = rec::file_header();
  rec::Block block_;
};

inline rec::Event on_thread(uint32_t tid, double start_ms, double end_ms) {
  return {1, tid, static_cast<Ns>(start_ms * kMs), static_cast<Ns>(end_ms * kMs)};
}

inline bool warns(const Trace& trace, std::string_view words) {
  return std::ranges::any_of(trace.warnings, [&](const std::string& text) { return text.find(words) != text.npos; });
}

}  // namespace gapscope::testing
