// Perfetto's track events, streamed as protobuf.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "collectors/model/interval.h"
#include "collectors/model/strings.h"

namespace gapscope::perfetto {

enum class TrackId : uint64_t { kRoot };

using Notes = std::vector<std::pair<std::string, std::string>>;

class TrackWriter {
 public:
  // Perfetto drops negative times, so `shift` is added to each.
  TrackWriter(std::ostream& out, Ns shift) : out_(out), shift_(shift) {}

  TrackId add_track(TrackId parent, const std::string& name, const std::string& description = "");
  TrackId add_process(int64_t pid, const std::string& name);
  TrackId add_thread(int64_t pid, int64_t tid, const std::string& name);

  void begin(TrackId track, Ns time, const std::string& name, const Notes& notes = {});
  void end(TrackId track, Ns time);
  // Marks with the same `flow` are joined by arrows, in order of time.
  void mark(TrackId track, Ns time, const std::string& name, uint64_t flow, bool ends_flow);

 private:
  template <typename Fill>
  void packet(const Fill& fill);
  template <typename Fill>
  TrackId descriptor(const Fill& fill);
  template <typename Fill>
  void event(TrackId track, Ns time, int type, const std::string* name, const Fill& fill);

  std::ostream& out_;
  Ns shift_;
  uint64_t tracks_ = 0;
  StringPool names_;
  std::string buffer_;
};

// Slices on one track must nest. Those that do not go to further tracks of the same name, which the UI shows as one.
class Lanes {
 public:
  Lanes(TrackWriter& writer, TrackId parent, std::string name, bool may_nest = false)
      : writer_(writer), parent_(parent), name_(std::move(name)), may_nest_(may_nest) {}

  // In order of start.
  void add(const Interval& when, const std::string& name, const Notes& notes = {});
  void finish();

 private:
  struct Lane {
    TrackId track;
    std::vector<Ns> open_ends;
  };
  void close_until(Lane& lane, Ns time);

  TrackWriter& writer_;
  TrackId parent_;
  std::string name_;
  bool may_nest_;
  std::vector<Lane> lanes_;
};

}  // namespace gapscope::perfetto
