#pragma once

#include <deque>
#include <map>
#include <vector>

#include "probes/channel/channel.h"
#include "probes/supervisor/recording_file.h"
#include "probes/supervisor/settings.h"

namespace gapscope::supervisor {

// Holds the last few seconds in memory, and passes on only what lies around a long gap, with totals for the rest.
class FlightRecorder {
 public:
  static constexpr size_t kMostHeldBytes = 16 << 20;
  static constexpr int64_t kLongestKeptGap = 30'000 * rec::kMillisecond;  // of a longer one, also its end is kept
  static constexpr int64_t kSettling = 1500 * rec::kMillisecond;  // GPU work is reported this long after, at most

  FlightRecorder(const FlightSettings& settings, RecordingFile& file) : settings_(settings), file_(file) {}

  template <typename Record>
  void add(const Record& record) {
    if constexpr (std::is_same_v<Record, rec::Gpu>) add_gpu(record);
    if constexpr (std::is_same_v<Record, rec::Work>) add_work(record);
    if constexpr (rec::kIsDefinition<Record>) {
      file_.add(record);
    } else {
      newest_.add(record);
      latest_ = std::max(latest_, record.end);
      if (newest_.full()) hold_newest();
    }
  }

  // Decides about all that has settled by `now`.
  void advance(int64_t now);
  void finish();

 private:
  struct Span {
    int64_t start = 0;
    int64_t end = 0;
  };
  struct Held {
    int64_t latest = 0;  // no record in it ends later
    std::string packed;
  };
  struct GpuState {
    rec::Total total;           // the one that is growing; its end is how far totals have come
    std::vector<Span> arrived;  // work that has not settled
    std::deque<Span> busy;      // settled and merged, not yet in a total
    int64_t busy_until = 0;
  };

  void add_gpu(const rec::Gpu& gpu);
  void add_work(const rec::Work& work);
  void hold_newest();
  void find_gaps(GpuState& gpu, int64_t settled, bool more_to_come);
  void keep_gap(Span gap, bool ended);
  void keep(Span gap);
  bool is_kept(const rec::Event& event) const;
  void stop_keeping();
  void release_oldest();
  void add_up(GpuState& gpu, int64_t until);
  void write_total(GpuState& gpu, int64_t next_start);

  FlightSettings settings_;
  RecordingFile& file_;
  rec::Block newest_;
  int64_t latest_ = 0;
  std::deque<Held> held_;
  size_t held_bytes_ = 0;
  int64_t released_until_ = 0;
  std::map<std::string, GpuState> gpus_;                        // by UUID, since processes may share a GPU
  std::map<std::pair<uint32_t, uint32_t>, GpuState*> devices_;  // by pid and device number
  std::vector<Span> kept_;                                      // sorted and merged
  bool out_of_room_ = false;
};

}  // namespace gapscope::supervisor
