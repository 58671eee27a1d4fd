#pragma once

#include <map>
#include <set>
#include <string>

#include "probes/outside/process_tree.h"

namespace gapscope::outside {

// Which of a job's processes have the other end of a pipe or a socket.
class Peers {
 public:
  explicit Peers(const ProcessTree& job) : job_(job) {}

  // `stream` is as /proc/PID/fd spells it. With `writing`, those that can read it, and else those that can write.
  std::set<uint32_t> of(uint32_t pid, const std::string& stream, bool writing);
  bool is_listening(uint32_t pid, const std::string& stream);

 private:
  struct End {
    uint32_t pid = 0;
    bool reads = false;
    bool writes = false;
  };

  void read_if_stale(uint32_t pid, const std::string& stream);
  void read_sockets(uint32_t pid);

  const ProcessTree& job_;
  std::multimap<std::string, End> ends_;
  std::map<std::string, std::string> connected_;  // TCP sockets, with the one at the other end
  std::set<std::string> listening_;
  int64_t read_at_ = 0;
  int64_t reading_took_ = 0;
};

}  // namespace gapscope::outside
