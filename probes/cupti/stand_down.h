// The names by which the interposer and the CUPTI probe find each other. Needs no CUDA header.
#pragma once

#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstring>

#include "probes/channel/thread_id.h"

namespace gapscope::cupti {

constexpr const char* kLibraryNames[] = {"libcupti.so.13", "libcupti.so.12"};
constexpr const char* kProbeLibrary = "libgapscope_cupti.so";
constexpr const char* kThreadName = "[gapscope]";
constexpr const char* kUse = "gapscope_cupti_use";  // a Use of the interposer's

struct Use {
  enum class State : uint8_t { kUnable, kOff, kOn };  // whether the probe keeps GPU records

  std::atomic<State> state = State::kUnable;
  std::atomic<void (*)()> stand_down = nullptr;  // leaves CUPTI to another client
  // CUPTI is switched in one of the program's calls, while the interposer's hooks keep its other threads out.
  std::atomic<bool> hooked = false;                            // the program launches through them
  std::atomic<void (*)(bool after_wait)> take_turn = nullptr;  // set while a switch is wanted
  std::atomic<bool> switching = false;
  std::atomic<int> captures = 0;  // of streams, under way
  std::atomic<bool> has_graphs = false;

  // The interposer's. The probe's thread calls it, being the only one of ours that is sure to see a recording begin.
  std::atomic<void (*)(bool bypassed)> bypass_locks = nullptr;

  std::atomic<bool> claimed = false;  // the program uses CUPTI itself
  // The program's thread that starts ours, and meanwhile bears their name. 0 if ours have no CPU to spin on.
  std::atomic<int> starter = 0;
};

// Whether the calling thread was started by the probe, or by CUPTI for it.
inline bool is_our_thread(int starter) {
  char name[17] = {};
  return starter != rec::thread_id() && prctl(PR_GET_NAME, name) == 0 && std::strcmp(name, kThreadName) == 0;
}

}  // namespace gapscope::cupti
