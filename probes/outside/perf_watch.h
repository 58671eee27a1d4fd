#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "probes/channel/pen.h"
#include "probes/outside/descriptor.h"

struct perf_event_header;

namespace gapscope::outside {

// There is not enough memory that may be locked for the smallest rings.
struct NoLockedMemory : std::exception {};

// Context switches, CPU samples and page faults of a process and all that it starts, from perf.
class PerfWatch {
 public:
  // A sample costs up to 15 µs in a virtual machine. The period is odd so as not to keep step with the tick.
  static constexpr int64_t kSamplePeriod = 3900 * rec::kMicrosecond;

  // The process must not have started threads yet. Throws NoLockedMemory, or std::system_error where perf is denied.
  PerfWatch(pid_t pid, rec::Channel& channel);

  void enable();
  // The last moments wait for the next poll, since another ring may yet deliver earlier ones.
  void poll() { read_until(rec::clock_now() - rec::kMillisecond); }
  void finish();  // it can be enabled again

 private:
  class Ring {
   public:
    Ring(Descriptor event, size_t bytes);
    Ring(Ring&& other) noexcept;
    ~Ring();

    // Moves what is new to the end of `bytes`.
    void take(std::string& bytes);

    Descriptor samples;
    Descriptor faults;
    uint64_t fault_id = 0;
    uint32_t cpu = 0;

   private:
    char* memory_ = nullptr;
    size_t size_ = 0;
  };

  struct Moment {
    enum class What : uint8_t { kIn, kBlocked, kPreempted, kFaults, kExit, kLost };
    rec::Event at;
    What what = What::kIn;
    uint32_t cpu = 0;
  };
  struct ThreadState {
    rec::Switch off;  // its start is 0 while the thread runs
    int64_t last_faults = 0;
  };

  void open_rings(pid_t pid, const std::vector<int>& cpus, size_t bytes_each);
  void read_until(int64_t time);
  void parse(const Ring& ring, const perf_event_header& header, std::string_view body);
  void apply(const Moment& moment);

  rec::Channel& channel_;
  rec::Pen pen_;
  std::vector<Ring> rings_;
  std::vector<Moment> moments_;  // a thread's are spread over the rings, and must be put in order
  std::unordered_map<uint32_t, ThreadState> threads_;
  int64_t read_until_ = 0;
};

}  // namespace gapscope::outside
