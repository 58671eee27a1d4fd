// The few functions of the driver that the probe uses. It must have been loaded by the program.
#pragma once

#include <cstdint>
#include <string>

namespace gapscope::cupti {

bool driver_has_started();

// 0 if it is not known.
int driver_version();

struct DeviceFacts {
  std::string uuid;
  std::string name;
  uint32_t copy_engines = 0;
};

// The driver must have finished starting. What it does not tell stays empty.
DeviceFacts describe_device(uint32_t device);

// That takes the driver of CUDA 12.5.
bool can_see_gpus_drain();

// Whether all the work of this process has ended by `deadline`. Unlike a sync, it gives up on a kernel that waits for
// the host. With a driver that cannot see that, it is a sync.
bool gpus_drain_by(int64_t deadline);

// One that does nothing.
void make_driver_call();

}  // namespace gapscope::cupti
