#pragma once

#include "collectors/events/log.h"
#include "collectors/model/interval.h"

namespace gapscope::events {

struct Times : Interval {
  bool wall_clock = false;  // since 1970; else on the trace's own clock
};

// Reads the times of one log's entries. It throws LogError where a value could be read in two ways.
class TimeReader {
 public:
  // Looks through the whole log, since one plain number can settle the decimal mark of all.
  explicit TimeReader(const Log& log);

  Times read(const Entry& entry);

  // Sentences about what had to be assumed so far.
  std::vector<std::string> doubts() const;

 private:
  struct Moment {
    Ns time = 0;
    bool wall_clock = false;
    std::optional<int> scale;  // if it was a number
  };

  Moment moment(const Cell& cell, size_t line);
  Ns date(std::string_view text, size_t line);
  Ns duration(const Cell& cell, std::optional<int> scale_of_start, size_t line);
  // With a point for its decimal mark, and no marks between thousands.
  std::string plain_number(std::string_view text, size_t line) const;

  char decimal_mark_ = 0;  // 0 if no number shows it
  char likely_mark_;       // by the file's kind
  std::optional<long> assumed_zone_;
  bool assumed_unit_ = false;
  size_t moments_ = 0;
  size_t whole_seconds_ = 0;
};

}  // namespace gapscope::events
