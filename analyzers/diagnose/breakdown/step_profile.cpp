#include <array>
#include <numeric>
#include <random>
#include <tuple>
#include <unordered_map>

#include "analyzers/diagnose/blame/host_walk.h"
#include "analyzers/diagnose/breakdown/profile.h"
#include "analyzers/report/words/terminal.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// Neighbouring steps are alike and stalls come in bursts, so the noise is taken between long batches of steps.
constexpr size_t kBatches = 16;
constexpr size_t kMostWorkParts = 200;
constexpr size_t kSampled = 255;  // of each kind of work, for its medians
constexpr size_t kLongestName = 300;

using ByBatch = std::array<Ns, kBatches>;

Ns sum_of(const ByBatch& times) { return std::accumulate(times.begin(), times.end(), Ns{0}); }

// The time that a profile is about.
struct Measured {
  struct Piece : Interval {
    size_t batch = 0;
  };
  std::vector<Piece> pieces;
  ByBatch steps{};
  std::vector<Ns> step_times;

  void add(const std::vector<Interval>& span, const Interval& when, size_t batch) {
    for (const Interval& piece : overlapping(span, when)) {
      const Interval part = intersect(piece, when);
      if (!pieces.empty() && pieces.back().end == part.start && pieces.back().batch == batch) {
        pieces.back().end = part.end;
      } else if (!part.empty()) {
        pieces.push_back({part, batch});
      }
    }
  }

  // The standard error of the sum, from how far each batch is from its fair share.
  Ns error_of(const ByBatch& times) const {
    const double batches = std::min(kBatches, step_times.size());
    if (batches < 2) return 0;
    const double mean = static_cast<double>(sum_of(times)) / step_times.size();
    double squares = 0;
    for (size_t i = 0; i < kBatches; ++i) squares += std::pow(times[i] - mean * steps[i], 2);
    return std::llround(std::sqrt(squares * batches / (batches - 1)));
  }
};

Measured measured_time(const DeviceGaps& gaps, std::vector<Ns> starts) {
  const Interval whole{std::max(gaps.span.front().start, gaps.warm_up.end), gaps.span.back().end};
  const auto summarised = merged({gaps.device->summaries.begin(), gaps.device->summaries.end()});
  const auto for_whole_steps = [&](const auto& visit) {
    for (size_t i = 1; i < starts.size(); ++i) {
      const Interval step{starts[i - 1], starts[i]};
      if (step.start < whole.start || step.end > whole.end || covered(summarised, step) > 0) continue;
      const Ns time = covered(gaps.span, step);
      if (step.empty() ? event_at(gaps.span, step.start) != nullptr : time > 0) visit(step, time);
    }
  };
  Measured measured;
  size_t count = 0;
  for_whole_steps([&](const Interval&, Ns) { ++count; });
  size_t number = 0;
  for_whole_steps([&](const Interval& step, Ns time) {
    const size_t batch = number * kBatches / count;
    ++measured.steps[batch];
    measured.add(gaps.span, step, batch);
    starts[number++] = time;  // over a start that is done with, since there can be a step for every launch
  });
  starts.resize(count);
  measured.step_times = std::move(starts);
  if (count >= 2 && !measured.pieces.empty()) return measured;
  Measured everything;
  everything.add(gaps.span, whole, 0);
  return everything;
}

struct Usage {
  GpuWork example;
  ByBatch times{};
  int64_t count = 0;
  double size = 0;
  std::vector<Ns> lengths;  // a sample
  std::vector<Ns> calls;

  // Reservoir sampling: every piece is as likely to be kept.
  void count_in(const Trace& trace, const GpuWork& work, std::minstd_rand& random) {
    size += work.size;
    const size_t slot = static_cast<size_t>(++count) <= kSampled ? lengths.size() : random() % count;
    if (slot >= kSampled) return;
    lengths.resize(std::max(lengths.size(), slot + 1));
    calls.resize(lengths.size());
    lengths[slot] = work.length();
    const CudaCall* call = trace.launch_of(work);
    calls[slot] = call != nullptr ? call->length() : 0;
  }
};

bool is_tiny_copy(const GpuWork& work) {
  return work.kind == WorkKind::kCopy && work.size > 0 && work.size <= kTinyCopyBytes;
}

std::vector<Usage> usage_in(const Trace& trace, const Device& device, const Measured& measured) {
  std::vector<Usage> usage;
  std::unordered_map<uint64_t, size_t> places;
  std::minstd_rand random;
  for (const GpuWork& work : device.work) {
    const auto pieces = overlapping(measured.pieces, work);
    if (pieces.empty()) continue;
    const uint64_t key = static_cast<uint64_t>(work.name) << 8 | static_cast<uint64_t>(work.kind) << 1 |
                         static_cast<uint64_t>(is_tiny_copy(work));
    const auto [place, is_new] = places.try_emplace(key, usage.size());
    if (is_new) usage.push_back({work});
    Usage& used = usage[place->second];
    for (const auto& piece : pieces) used.times[piece.batch] += overlap(piece, work);
    used.count_in(trace, work, random);
  }
  std::stable_sort(usage.begin(), usage.end(),
                   [](const Usage& a, const Usage& b) { return sum_of(a.times) > sum_of(b.times); });
  return usage;
}

const char* kind_of_part(const GpuWork& work) {
  switch (work.kind) {
    case WorkKind::kKernel: return "kernel";
    case WorkKind::kCopy: return is_tiny_copy(work) ? "tiny_copy" : "copy";
    case WorkKind::kMemset: return "memset";
    case WorkKind::kGraph: return "graph";
    case WorkKind::kMigration: return "migration";
  }
  return "other";
}

}  // namespace

StepProfile profile_steps(const Trace& trace, const DeviceGaps& gaps, const Steps& steps,
                          const std::vector<Tally>& tallies, size_t device) {
  if (gaps.span.empty()) return {};
  Measured measured = measured_time(gaps, starts_on_gpu(trace, *gaps.device, steps));
  ByBatch rest{};
  for (const auto& piece : measured.pieces) rest[piece.batch] += piece.length();
  StepProfile profile{std::ssize(measured.step_times), sum_of(rest), measured.error_of(rest)};
  std::tie(profile.p10_ns, profile.median_ns, profile.p90_ns, profile.worst_ns) =
      std::tuple_cat(quantiles_in_place(measured.step_times, {0.1, 0.5, 0.9, 1.0}));
  const auto add = [&](TimePart part, ByBatch times) {
    part.total_ns = sum_of(times);
    part.error_ns = measured.error_of(times);
    for (size_t i = 0; i < kBatches; ++i) rest[i] -= times[i];
    if (part.total_ns != 0) profile.parts.push_back(std::move(part));
  };

  // Steps begin with work, so a gap lies in one piece or in none.
  std::map<Cause, Usage> idle;
  for (const Tally& tally : tallies) {
    Usage& used = idle[tally.cause];
    for (const Tally::Share& share : shares_on(tally, device)) {
      const auto* piece = event_at(measured.pieces, gaps.gaps[share.gap].start);
      if (piece == nullptr) continue;
      used.times[piece->batch] += share.lost;
      ++used.count;
    }
  }
  for (const auto& [cause, used] : idle) {
    add({.kind = "idle", .name = std::string(id_of(cause)), .count = used.count}, used.times);
  }

  const std::vector<Usage> usage = usage_in(trace, *gaps.device, measured);
  Usage other;
  for (size_t rank = 0; rank < usage.size(); ++rank) {
    const Usage& used = usage[rank];
    if (rank < kMostWorkParts) {
      add({kind_of_part(used.example), shortened(trace[used.example.name], kLongestName), 0, 0, used.count,
           std::llround(used.size / used.count), median(used.lengths), median(used.calls)},
          used.times);
      continue;
    }
    other.count += used.count;
    for (size_t i = 0; i < kBatches; ++i) other.times[i] += used.times[i];
  }
  add({.kind = "other", .count = other.count}, other.times);
  add({.kind = "overlap"}, rest);
  return profile;
}

}  // namespace gapscope
