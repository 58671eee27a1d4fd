#include "analyzers/watch/ledger.h"

#include <fmt/core.h>

#include <utility>

#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

constexpr double kNewsworthyShare = 0.1;  // of a burst
constexpr size_t kMostFindingsInNews = 2;
constexpr double kNotablyWorse = 2;  // times the cost that was last reported
constexpr size_t kMostTold = 1000;
constexpr Ns kSmoothing = 10 * kSecond;
// Stalls this long are counted one by one as they happen, and so not again from a burst.
constexpr Ns kCountedStall = kSecond;

bool is_a_fault(const Finding& finding) {
  return !finding.normal && !finding.is(Cause::kProfilerOverhead) && !finding.is(Cause::kMissingRecords);
}

bool waits_for_requests(const Report& report) { return report.standstill && report.standstill->waits_for_requests; }

double smoothed(double past, double latest, Ns length) {
  return past + (latest - past) * std::min(1.0, share_of(length, kSmoothing));
}

}  // namespace

void Ledger::add_time(Ns length, uint64_t launches, std::optional<double> utilisation) {
  const double rate = share_of(static_cast<double>(launches) * kSecond, length);
  launches_a_second_ = totals_.launches > 0 ? smoothed(launches_a_second_, rate, length) : rate;
  totals_.watched += length;
  totals_.launches += launches;
  if (launches_a_step_ > 0 && launches > 0)
    totals_.step = static_cast<Ns>(launches_a_step_ / launches_a_second_ * kSecond);
  if (launches > 0) {
    for (const auto& [cause, share] : shares_) totals_.lost[cause] += static_cast<Ns>(share * length);
  }
  const std::optional<double> idle = utilisation ? 1 - *utilisation : burst_idle_share_;
  if (!idle) return;
  totals_.idle_share = smoothed(totals_.idle_share.value_or(*idle), *idle, length);
  if (!utilisation) return;
  idle_ns_ += *idle * length;
  metered_ns_ += length;
  totals_.mean_idle_share = share_of(idle_ns_, metered_ns_);
}

bool Ledger::is_new(std::string_view kind, const Finding& finding, double cost) {
  const Actor culprit = finding.culprit.value_or(Actor());
  const std::string key =
      fmt::format("{} {} {}", kind, finding.cause, !culprit.location.empty() ? culprit.location : culprit.function);
  const auto told = told_.find(key);
  if (told != told_.end() ? cost < kNotablyWorse * told->second : told_.size() == kMostTold) return false;
  told_[key] = cost;
  return true;
}

std::optional<News> Ledger::add_burst(const Report& report, double launches_a_second, std::optional<double> slowed_to) {
  ++totals_.bursts;
  if (report.span_ns() == 0 || report.devices.front().absent) return std::nullopt;
  burst_idle_share_ = share_of(report.idle_ns(), report.span_ns());
  if (const auto& steps = report.devices.front().steps; steps && !report.estimated) {
    launches_a_step_ = launches_a_second * share_of(steps->median_ns, kSecond);
    launches_a_second_ = launches_a_second;
    totals_.step = steps->median_ns;
  }
  shares_.clear();
  News news{slowed_to ? "slowdown" : "idle"};
  for (const Finding& finding : report.findings) {
    if (!is_a_fault(finding) || finding.hang || finding.stalls.median_ns >= kCountedStall) continue;
    const double share = share_of(finding.lost_ns, report.span_ns());
    if (finding.gap_count > 1) shares_[finding.cause] += share;
    if (share >= kNewsworthyShare && !is_real_idle(finding) && (slowed_to || !finding.is(Cause::kUnknown)) &&
        !waits_for_requests(report) && news.findings.size() < kMostFindingsInNews && is_new("burst", finding, share))
      news.findings.push_back(finding);
  }
  if (news.findings.empty()) return std::nullopt;
  news.headline = fmt::format(
      "{}The GPU is idle for {} of the time.",
      slowed_to ? fmt::format("The job has slowed to {} of its usual speed. ", percent_text(*slowed_to)) : "",
      percent_text(*burst_idle_share_));
  return news;
}

std::optional<News> Ledger::add_look(const Report& report, Ns quiet) {
  if (!report.is_hung() || totals_.hung) return std::nullopt;
  totals_.hung = true;
  return News{"hang",
              fmt::format("Hung, with no launch for {}. {} The job is left running.", duration_text(quiet, 2),
                          report.standstill->seen),
              {report.findings.front()}};
}

std::optional<News> Ledger::add_resumption(Ns stall, const Report* look) {
  const bool was_hung = std::exchange(totals_.hung, false);
  const bool is_explained = look != nullptr && !look->findings.empty();
  // The GPU may have worked through a queue meanwhile.
  const auto lost = is_explained ? static_cast<Ns>(share_of(look->idle_ns(), look->span_ns()) * stall) : stall;
  if (is_explained && waits_for_requests(*look)) {
    totals_.awaiting_requests += lost;
  } else if (lost > 0) {
    totals_.lost[is_explained ? look->findings.front().cause : std::string(id_of(Cause::kUnknown))] += lost;
  }
  if (was_hung) return News{"", "The job has resumed."};
  if (!is_explained || 2 * lost <= stall || waits_for_requests(*look)) return std::nullopt;
  const Finding& finding = look->findings.front();
  if (!is_new("stall", finding, static_cast<double>(stall))) return std::nullopt;
  return News{"stall", fmt::format("The job stalled, with no launch for {}.", duration_text(stall, 2)), {finding}};
}

}  // namespace gapscope
