#pragma once

#include <functional>
#include <map>
#include <set>

#include "collectors/model/trace.h"
#include "collectors/recording/binary.h"
#include "probes/format/records.h"

namespace gapscope::recording {

// A recording's stacks. Their symbols come at its end, if at all, so events first get a provisional id.
class StackTable {
 public:
  void add(const rec::Module& module);
  void add(const rec::Symbol& symbol);

  StackId provisional_id(std::string_view stack) { return StackId{static_cast<uint32_t>(stacks_.intern(stack))}; }

  // For a caller that wants only look_up().
  void note_places(std::string_view stack);

  // Finds the symbols of all places in the binaries of this machine, where those are the ones that ran.
  void look_up(bool with_source, const std::function<void(const rec::Symbol&)>& found) const;

  // Fills the trace's pool, and puts final ids in its events.
  void resolve(Trace& trace);

 private:
  using Place = std::pair<uint32_t, uint64_t>;  // module and offset
  struct ModuleFile {
    std::string path;
    uint64_t size = 0;
    uint64_t changed = 0;
  };

  static Place take_place(std::string_view& stack);
  std::vector<Frame> frames_at(const Place& place, StringPool& strings) const;

  StringPool stacks_;
  std::set<Place> places_;
  std::map<uint32_t, ModuleFile> modules_;
  std::map<Place, std::vector<SourceFrame>> symbols_;
};

}  // namespace gapscope::recording
