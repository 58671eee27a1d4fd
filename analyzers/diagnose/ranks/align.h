// Matches two ranks' collectives without trusting their clocks: one collective ends on all its ranks at once.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "collectors/model/interval.h"

namespace gapscope::ranks {

struct Ending {
  Ns time = 0;
  uint32_t kind = 0;  // only those of one kind match
};

// One rank's collectives in one communicator, in order of their ends.
class Endings {
 public:
  explicit Endings(std::vector<Ending> sorted);

  const std::vector<Ending>& all() const { return all_; }
  // Those after the longest silences, longest first. A stall anywhere delays the end on every rank.
  const std::vector<uint32_t>& landmarks() const { return landmarks_; }
  // How far apart two ends of one collective may be.
  Ns tolerance() const { return tolerance_; }

 private:
  std::vector<Ending> all_;
  std::vector<uint32_t> landmarks_;
  Ns tolerance_;
};

struct Alignment {
  Ns offset = 0;                                     // added to the other rank's times, it gives the reference's
  std::vector<std::pair<uint32_t, uint32_t>> pairs;  // indexes: the reference's, the other's
};

// Either may lack collectives that the other has, and their clocks may drift. Nothing if they do not line up.
std::optional<Alignment> align(const Endings& reference, const Endings& other);

}  // namespace gapscope::ranks
