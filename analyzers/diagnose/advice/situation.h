#pragma once

#include "analyzers/diagnose/cases/case.h"

namespace gapscope {

// What a rule of advice may look at.
struct Situation : Case {
  const IndexedTrace& index;

  // The share of the time that is spent in what the pattern matches: the culprit's call or operator, or a frame, as
  // "path.py:function" or "library.so:symbol".
  double share_in(const char* pattern) const;
  bool is_in(const char* pattern) const;
  // Functions written in C have no frames, so the text of the line is all that shows them.
  bool line_has(std::string_view code) const;

  bool prints() const;
  bool reads_mapped_file() const { return cause == Cause::kFileIo && basis == Basis::kStated; }
  // A few very slow driver calls, as when a context or a library is first used.
  bool is_set_up() const;
  // Of the copies that end the gaps.
  Direction direction() const;

  const Actor& waiter() const { return figures.chain[figures.chain.size() - 2]; }

  // These three are 0 if the trace does not say.
  int64_t workers() const;  // threads that run the culprit's function side by side
  int64_t allowed_cpus() const;
  int64_t machine_cpus() const;
};

// A frame must have this share of a finding's time for advice to rely on it.
constexpr double kTellingShare = 0.25;

}  // namespace gapscope
