// The shared memory through which every probe hands its records to the supervisor. It is a pool of chunks, each
// filled by one thread. Nobody ever waits for anybody, so a process may die at any point without harm to the rest.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <ctime>

#include "probes/channel/capture_range.h"
#include "probes/channel/inquiry.h"
#include "probes/channel/launch_cpus.h"
#include "probes/channel/launchers.h"
#include "probes/channel/shared_wakes.h"

namespace gapscope::rec {

inline int64_t clock_now(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

constexpr int64_t kMicrosecond = 1'000;
constexpr int64_t kMillisecond = 1'000'000;
constexpr int64_t kNever = INT64_MAX / 2;

constexpr const char* kChannelVariable = "GAPSCOPE_CHANNEL";  // holds /proc/PID/fd/N
constexpr const char* kChannelName = "gapscope-channel-4";    // of the memfd; the number is this layout's

struct Channel {
  static constexpr size_t kChunks = 2048;
  static constexpr size_t kChunkBytes = 16 << 10;

  enum class State : uint8_t { kFree, kClaimed, kOpen, kSealed };

  struct alignas(64) Chunk {
    std::atomic<uint32_t> used;
    uint32_t pid;  // the chunk is taken back once this process is gone
    uint64_t sequence;
  };

  void end() {
    over = true;
    recording_gpu = false;
    recording = false;
  }

  // Set by the supervisor.
  std::atomic<bool> recording;      // everything, as opposed to only launches
  std::atomic<bool> recording_gpu;  // ends first, so that the host is recorded for as long as the GPU
  bool watching;                    // collections are wanted at all times
  std::atomic<bool> over;           // recording will not resume
  int most_bursts;                  // for which a watch attaches CUPTI to one process
  uint32_t supervisor;
  uint32_t reader;  // where Yama lets only an ancestor read a process: the one of ours that each must name instead
  char cupti_path[4096];  // the user's choice, or empty

  alignas(64) std::atomic<uint64_t> next_sequence;
  std::atomic<uint32_t> last_text;
  std::atomic<uint32_t> gpu_probes;     // how many have not yet handed over their last records
  std::atomic<uint32_t> detachments;    // of CUPTI, by all processes
  std::atomic<uint32_t> gpu_processes;  // how many have started CUDA, and may yet record it
  std::atomic<bool> has_uncounted_launches;
  std::atomic<uint64_t> lost;       // records that found no room
  std::atomic<int64_t> lost_since;  // the earliest start among them; 0 if there is none

  alignas(64) CaptureRange range;
  Inquiry inquiry;
  Launchers launchers;
  alignas(64) LaunchCpus launch_cpus;
  alignas(64) SharedWakes wakes;

  alignas(64) std::atomic<State> states[kChunks];
  Chunk chunks[kChunks];
  alignas(4096) char bytes[kChunks][kChunkBytes];
};

// Null if that file of /proc is no channel. It leaves no descriptor open.
Channel* map_channel(const char* path);

// The channel that the environment names, or null. It leaves errno as it was.
Channel* attach_channel();

// Confines the calling thread, which must be one of ours, to the job's other CPUs. It asks anew each time, since the
// job's own set can change too.
void keep_off_launch_cpus(const Channel& channel);

}  // namespace gapscope::rec
