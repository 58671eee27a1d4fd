#include "probes/supervisor/flight_recorder.h"

namespace gapscope::supervisor {
namespace {

constexpr int64_t kLongestTotal = 10'000 * rec::kMillisecond;  // so that a killed writer loses no more of them

}  // namespace

void FlightRecorder::add_gpu(const rec::Gpu& gpu) {
  const auto [entry, added] = gpus_.try_emplace(gpu.uuid.empty() ? std::to_string(gpu.device) : std::string(gpu.uuid));
  if (added) entry->second.total = {{gpu.pid}, gpu.device};
  devices_[{gpu.pid, gpu.device}] = &entry->second;
}

void FlightRecorder::add_work(const rec::Work& work) {
  const auto device = devices_.find({work.pid, work.device});
  if (device != devices_.end() && !work.untimed) device->second->arrived.push_back({work.start, work.end});
}

void FlightRecorder::hold_newest() {
  if (newest_.empty()) return;
  held_.push_back({latest_, newest_.pack()});
  held_bytes_ += held_.back().packed.size();
  while (held_bytes_ > kMostHeldBytes) release_oldest();
}

void FlightRecorder::advance(int64_t now) {
  hold_newest();
  const int64_t settled = now - kSettling;
  for (auto& [uuid, gpu] : gpus_) find_gaps(gpu, settled, true);
  // A gap that began after this might still grow past the threshold.
  const int64_t decided = settled - settings_.threshold - settings_.margin;
  while (!held_.empty() && held_.front().latest < decided) release_oldest();
  // Totals stop at the last work seen: a long kernel is reported only when it ends.
  for (auto& [uuid, gpu] : gpus_) add_up(gpu, std::min(released_until_, gpu.busy_until));
}

void FlightRecorder::finish() {
  hold_newest();
  for (auto& [uuid, gpu] : gpus_) find_gaps(gpu, rec::kNever, false);
  while (!held_.empty()) release_oldest();
  for (auto& [uuid, gpu] : gpus_) {
    add_up(gpu, gpu.busy_until);
    write_total(gpu, gpu.busy_until);
  }
}

void FlightRecorder::find_gaps(GpuState& gpu, int64_t settled, bool more_to_come) {
  std::ranges::sort(gpu.arrived, {}, &Span::start);
  const auto unsettled = std::ranges::partition_point(gpu.arrived, [&](Span work) { return work.start < settled; });
  for (const Span work : std::span(gpu.arrived.begin(), unsettled)) {
    if (gpu.busy_until == 0) gpu.busy_until = gpu.total.start = gpu.total.end = work.start;
    if (work.start - gpu.busy_until >= settings_.threshold) keep_gap({gpu.busy_until, work.start}, true);
    if (work.end <= gpu.busy_until) continue;
    gpu.busy.push_back({std::max(work.start, gpu.busy_until), work.end});
    gpu.busy_until = work.end;
  }
  gpu.arrived.erase(gpu.arrived.begin(), unsettled);
  const bool stalled_now = more_to_come && gpu.busy_until != 0 && settled - gpu.busy_until >= settings_.threshold;
  if (stalled_now) keep_gap({gpu.busy_until, settled}, false);
}

// A GPU that is simply not in use must not fill the disk.
void FlightRecorder::keep_gap(Span gap, bool ended) {
  keep({gap.start, std::min(gap.end, gap.start + kLongestKeptGap)});
  if (ended) keep({gap.end, gap.end});
}

void FlightRecorder::keep(Span gap) {
  if (out_of_room_) return;
  Span window{std::max(gap.start - settings_.margin, released_until_), gap.end + settings_.margin};
  if (window.end <= window.start) return;
  const auto first = std::ranges::partition_point(kept_, [&](Span other) { return other.end < window.start; });
  const auto last = std::partition_point(first, kept_.end(), [&](Span other) { return other.start <= window.end; });
  if (first != last) window = {std::min(window.start, first->start), std::max(window.end, std::prev(last)->end)};
  kept_.insert(kept_.erase(first, last), window);
}

bool FlightRecorder::is_kept(const rec::Event& event) const {
  const auto window = std::ranges::partition_point(kept_, [&](Span other) { return other.end <= event.start; });
  return window != kept_.end() && window->start <= event.end;
}

// Windows end where records have been passed on to, so none has a hole that would look like idle time.
void FlightRecorder::stop_keeping() {
  out_of_room_ = true;
  std::erase_if(kept_, [&](Span window) { return window.start >= released_until_; });
  if (!kept_.empty()) kept_.back().end = std::min(kept_.back().end, released_until_);
  file_.add(rec::Note{{}, "The recording came near --max-size: of later gaps, only totals were kept."});
}

void FlightRecorder::release_oldest() {
  if (!out_of_room_ && file_.nearly_full()) stop_keeping();
  const Held oldest = std::move(held_.front());
  held_.pop_front();
  held_bytes_ -= oldest.packed.size();
  released_until_ = oldest.latest;
  rec::decode(rec::unpack(oldest.packed).value_or(""), [&]<typename Record>(const Record& record) {
    if (std::is_same_v<Record, rec::Lost> || is_kept(record)) file_.add(record);
  });
}

void FlightRecorder::add_up(GpuState& gpu, int64_t until) {
  while (gpu.total.end < until) {
    const auto window = std::ranges::partition_point(kept_, [&](Span other) { return other.end <= gpu.total.end; });
    const bool inside = window != kept_.end() && window->start <= gpu.total.end;
    const int64_t edge = window == kept_.end() ? until : std::min(until, inside ? window->end : window->start);
    for (; !gpu.busy.empty() && gpu.busy.front().start < edge; gpu.busy.pop_front()) {
      Span& work = gpu.busy.front();
      if (!inside) gpu.total.busy += static_cast<uint64_t>(std::min(work.end, edge) - work.start);
      work.start = edge;
      if (work.end > edge) break;
    }
    if (!inside) gpu.total.end = edge;
    if (inside || gpu.total.end - gpu.total.start >= kLongestTotal) write_total(gpu, edge);
  }
}

void FlightRecorder::write_total(GpuState& gpu, int64_t next_start) {
  if (gpu.total.end > gpu.total.start) file_.add(gpu.total);
  gpu.total.start = gpu.total.end = next_start;
  gpu.total.busy = 0;
}

}  // namespace gapscope::supervisor
