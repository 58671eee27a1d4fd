#pragma once

#include <map>
#include <optional>
#include <string>

#include "analyzers/report/report.h"

namespace gapscope {

// Something that a watch has not said before.
struct News {
  std::string kind;  // one word, for a file's name
  std::string headline;
  std::vector<Finding> findings;
};

struct WatchTotals {
  Ns watched = 0;
  uint64_t launches = 0;
  int64_t bursts = 0;
  bool hung = false;
  std::optional<double> idle_share;       // of the last few seconds
  std::optional<double> mean_idle_share;  // since the first launch
  std::optional<Ns> step;
  std::map<std::string, Ns> lost;  // by cause
  Ns awaiting_requests = 0;        // which is no loss
};

// What a watch has found so far: it adds up the time lost, and tells what is new from what is known.
class Ledger {
 public:
  void add_time(Ns length, uint64_t launches, std::optional<double> utilisation);

  // `slowed_to` is a share of the job's usual pace, if that was the reason for the burst.
  std::optional<News> add_burst(const Report& report, double launches_a_second, std::optional<double> slowed_to);

  // Adds an inspection of a job that has launched nothing for `quiet`.
  std::optional<News> add_look(const Report& report, Ns quiet);

  // `look` is the first inspection made during this stall, if there was one.
  std::optional<News> add_resumption(Ns stall, const Report* look);

  const WatchTotals& totals() const { return totals_; }

 private:
  bool is_new(std::string_view kind, const Finding& finding, double cost);

  WatchTotals totals_;
  std::map<std::string, double> shares_;  // of the time, by cause, in the last burst
  std::optional<double> burst_idle_share_;
  double launches_a_step_ = 0;
  double launches_a_second_ = 0;
  double idle_ns_ = 0;
  Ns metered_ns_ = 0;
  std::map<std::string, double> told_;  // the cost that each finding had then
};

}  // namespace gapscope
