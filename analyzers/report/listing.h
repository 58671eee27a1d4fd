// Which findings the text and the page list, under which number and title, and what their percentages are of.
#pragma once

#include "analyzers/report/report.h"

namespace gapscope {

// The warm-up, or the rest of the run. A finding's percentage is of its own period's span.
struct Period {
  struct Entry {
    size_t finding = 0;  // its place in Report::findings
    size_t number = 0;
    bool in_full = false;
  };

  Ns span_ns = 0;
  Ns idle_ns = 0;
  std::vector<Entry> listed;
  std::vector<size_t> smaller;  // the findings that share one line
  Ns smaller_ns = 0;
};

struct Listing {
  Period steady;
  Period warm_up;
  std::vector<std::string> titles;  // one for each finding, and no two alike

  const Period& period_of(const Finding& finding) const { return finding.warm_up ? warm_up : steady; }
};

Listing listing_of(const Report& report, bool everything = false);

// "confidence high", "normal" or "happens once"
std::string badge_text(const Finding& finding);

// The gap in which the finding's worst stall loses most, or null if the report does not list it.
const ListedGap* worst_gap_of(const Report& report, const Finding& finding);

}  // namespace gapscope
