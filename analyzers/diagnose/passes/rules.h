#pragma once

#include "analyzers/diagnose/blame/gap_site.h"
#include "analyzers/diagnose/blame/tally.h"

namespace gapscope {

// Each has a file of its name. A new one is declared here, and takes its place in the list in passes.cpp.
using GapPass = void(const IndexedTrace& index, const GapSite& site, std::vector<Slice>& slices);
using TallyPass = void(const IndexedTrace& index, Tally& tally);

GapPass stopped_world;
GapPass awaited_work;
GapPass brief_steps;
GapPass enclosing_task;
GapPass compiler_cache;
GapPass own_log;
GapPass lost_records;
TallyPass patterns;

}  // namespace gapscope
