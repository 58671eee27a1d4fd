#pragma once

#include "probes/channel/channel.h"
#include "probes/machine/facts.h"
#include "probes/outside/descriptor.h"
#include "probes/supervisor/settings.h"

namespace gapscope::supervisor {

enum class Look : uint8_t {
  kGoesOn,
  kEnds,
  kIsOvertaken,  // what it was about has ended since the guide was last asked
};

// Is asked every few milliseconds, and may add records of its own.
using LookGuide = std::function<Look(rec::Channel&)>;

LookGuide look_for(int64_t duration);

// Looks at `settings.running` from outside. Returns whether the job was still running at the end.
bool write_inspection(const Settings& settings, const machine::Facts& facts, outside::Descriptor file,
                      const LookGuide& guide);

// For looking at a program that we have started.
Settings as_seen_from_outside(Settings settings, uint32_t program);

}  // namespace gapscope::supervisor
