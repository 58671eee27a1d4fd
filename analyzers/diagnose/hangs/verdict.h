// Tells a hang from its near misses, and names its cause.
#pragma once

#include "analyzers/diagnose/hangs/standstill.h"

namespace gapscope {

bool is_in_collective(const IndexedTrace& index, const Standstill::Launcher& launcher);

// `awaited` says that other ranks wait in a collective.
Standstill::Verdict verdict_on(const IndexedTrace& index, Trails& trails, const Standstill::Launcher& launcher,
                               const Interval& quiet, bool awaited);

Slice blame_for_hang(const IndexedTrace& index, const Standstill& hang);

}  // namespace gapscope
