#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "probes/channel/pen.h"

namespace gapscope::supervisor {

// What the probes have said only once, and a recording that begins later still needs. Its size is bounded.
class JobMemory {
 public:
  void add(const rec::Watch& watch);
  void add(const rec::RangeStackPlace& place) { range_stacks_[place.tid] = place; }
  void add(const rec::Hold& hold);
  void add(const auto& /*other*/) {}

  // Returns whether it is new.
  bool add_note(std::string_view sentence);

  void forget_ended();

  bool saw_libc() const { return saw_libc_; }

  void replay(int64_t now, const auto& take) const {
    for (const std::string& sentence : notes_) take(rec::Note{{}, sentence});
    for (const uint32_t pid : probed_) take(rec::Watch{{pid, pid, now, now}, rec::Watch::What::kLibc});
    for (const auto& [tid, place] : range_stacks_) take(place);
  }

  void write_collections(rec::Channel& channel, int64_t since) const;

 private:
  struct Collection {
    rec::Hold hold;
    std::string detail;
  };

  std::vector<std::string> notes_;
  std::set<uint32_t> probed_;
  std::map<uint32_t, rec::RangeStackPlace> range_stacks_;
  std::deque<Collection> collections_;
  bool saw_libc_ = false;
};

}  // namespace gapscope::supervisor
