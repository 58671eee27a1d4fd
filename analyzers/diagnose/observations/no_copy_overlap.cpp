#include <fmt/core.h>

#include <functional>

#include "analyzers/diagnose/observations/coverage.h"
#include "analyzers/diagnose/observations/rules.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {

const Topic kNoCopyOverlap = {
    "no_copy_overlap",
    "Copies and kernels take turns",
    "The GPU can copy data while it computes, but here each waits for the other. This leaves no gap, because copies "
    "count as busy time.",
    "Large copies alternate with kernels, and overlapping them would save 15% of the time or more.",
    "If each step's input depends on the previous step, only splitting steps into chunks helps.",
    "Give the next step a buffer of its own, and copy it from pinned memory with cudaMemcpyAsync in a second stream "
    "while this step computes."};

namespace {

// A smaller copy costs latency and not bandwidth, so overlapping it gains little.
constexpr uint64_t kLargeCopyBytes = 64'000;
constexpr size_t kFewestRounds = 8;
// Of the span, saved.
constexpr double kLeastSaving = 0.15;
constexpr double kHeadlineSaving = 0.25;

// The copies in one direction, round by round: a kernel ends a round.
class Rounds {
 public:
  void add(const GpuWork& copy, const std::vector<Interval>& span) { coverage_.add(copy, span); }

  void end_round() {
    if (coverage_.total() > counted_) rounds_.push_back(coverage_.total() - counted_);
    counted_ = coverage_.total();
  }

  // Without what the few largest rounds have beyond the others, such as loading a model.
  Ns recurring_time() {
    if (rounds_.size() < kFewestRounds) return 0;
    std::nth_element(rounds_.begin(), rounds_.begin() + kFewestRounds - 1, rounds_.end(), std::greater());
    Ns time = 0;
    for (const Ns round : rounds_) time += std::min(round, rounds_[kFewestRounds - 1]);
    return time;
  }

 private:
  Coverage coverage_;
  Ns counted_ = 0;
  std::vector<Ns> rounds_;
};

struct Turns {
  Coverage compute;
  Coverage copies;
  Coverage either;
  Rounds uploads;
  Rounds downloads;
  // Of the copies' time, by what keeps them from overlapping.
  Ns pageable = 0;
  Ns blocking = 0;
  Ns in_kernels_stream = 0;
};

Turns turns_on(const Trace& trace, const Names& names, const DeviceGaps& device) {
  Turns turns;
  std::optional<StreamId> kernels_stream;
  for (const GpuWork& work : device.device->work) {
    const bool crosses = work.direction == Direction::kToDevice || work.direction == Direction::kToHost;
    if (work.computes()) {
      turns.compute.add(work, device.span);
      turns.uploads.end_round();
      turns.downloads.end_round();
      kernels_stream = work.stream;
    } else if (work.kind == WorkKind::kCopy && crosses && work.size >= kLargeCopyBytes) {
      turns.copies.add(work, device.span);
      (work.direction == Direction::kToDevice ? turns.uploads : turns.downloads).add(work, device.span);
      const Ns time = covered(device.span, work);
      const CudaCall* call = trace.launch_of(work);
      turns.pageable += work.pageable ? time : 0;
      turns.blocking += call != nullptr && names[*call] == Api::kBlockingCopy ? time : 0;
      turns.in_kernels_stream += work.stream == kernels_stream ? time : 0;
    } else {
      continue;
    }
    turns.either.add(work, device.span);
  }
  turns.downloads.end_round();
  return turns;
}

// The evidence for the obstacle, and the fix for it.
std::pair<const char*, const char*> obstacle_in(const Turns& turns) {
  const auto most = [&](Ns time) { return time > turns.copies.total() / 2; };
  if (most(turns.pageable)) {
    return {"The copies use pageable memory, so they block the host.",
            "Pin the host buffers (cudaMallocHost; in PyTorch pin_memory=True), and copy the next step's data "
            "asynchronously in a second stream while this step computes."};
  }
  if (most(turns.blocking)) {
    return {"The copies are synchronous calls.",
            "Use cudaMemcpyAsync in a second stream, into a second buffer, while this step computes."};
  }
  if (most(turns.in_kernels_stream)) {
    return {"The copies are in the kernels' stream.",
            "Copy the next step's data in a second stream, into a second buffer, while this step computes."};
  }
  return {"The copies have their own stream, so it is a wait between streams that serialises them.",
          "Give each stage a buffer of its own (two for one direction, three for both), and queue the next step's "
          "upload before waiting for this step."};
}

}  // namespace

std::optional<Observation> find_no_copy_overlap(const Trace& trace, const Names& names, const DeviceGaps& device) {
  Turns turns = turns_on(trace, names, device);
  const Ns compute = turns.compute.total();
  const Ns together = compute + turns.copies.total() - turns.either.total();
  if (together > std::min(compute, turns.copies.total()) / 10) return std::nullopt;

  const Ns up = turns.uploads.recurring_time();
  const Ns down = turns.downloads.recurring_time();
  const int engines = device.device->copy_engines;
  const Ns slowest_stage = std::max(compute, engines >= 2 ? std::max(up, down) : up + down);
  const Ns saved = std::min(compute + up + down - together, turns.either.total()) - slowest_stage;
  const double share = share_of(saved, device.span_ns);
  // Where the GPU mostly waits for the host, quicker steps on the GPU would change little.
  if (share < kLeastSaving || compute < saved / 4 || device.idle_ns > device.span_ns / 2) return std::nullopt;

  Observation observation = observation_of(kNoCopyOverlap);
  observation.summary = fmt::format("Copies and kernels take turns; overlapping them would save {} ({} of the time).",
                                    duration_text(saved), percent_text(share));
  observation.headline = share >= kHeadlineSaving && !has_stalls(device);
  observation.cost_ns = saved;
  observation.expected_gain = share_of(saved, device.span_ns - saved);
  const auto [obstacle, fix] = obstacle_in(turns);
  observation.evidence = {
      fmt::format("Uploads take {}, kernels {} and downloads {}, with {} of overlap.", duration_text(up),
                  duration_text(compute), duration_text(down), duration_text(together)),
      obstacle,
      engines > 0 ? fmt::format("The GPU has {}.", count_text(engines, "copy engine"))
                  : "The gain assumes one copy engine, since the trace does not say how many the GPU has."};
  observation.fix = fix;
  observation.figures = {{"upload_ns", up}, {"kernel_ns", compute}, {"download_ns", down}, {"overlap_ns", together}};
  return observation;
}

}  // namespace gapscope
