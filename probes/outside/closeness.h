#pragma once

namespace gapscope::outside {

// What there is to find out from outside, since no probe will report it.
struct Closeness {
  bool waits = false;       // whom the threads wait for: the job has gone quiet, or has no probe in libc
  bool gpu_waits = false;   // a thread that runs may be waiting too: its GPU work does not end, or cannot be seen
  bool runners = false;     // what native code the running threads are in: the GPU stalls, and there are no CPU samples
  bool everything = false;  // even brief waits, the GIL and collections: it has no probe in libc
};

}  // namespace gapscope::outside
