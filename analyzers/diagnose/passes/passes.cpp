#include "analyzers/diagnose/passes/passes.h"

#include "analyzers/diagnose/blame/walk_gap.h"
#include "analyzers/diagnose/index/scales.h"
#include "analyzers/diagnose/passes/rules.h"

namespace gapscope {
namespace {

struct Pass {
  GapPass* on_gap = nullptr;
  TallyPass* on_tally = nullptr;
};

// In order. A pass renames only the causes whose definition allows it (CauseDefinition::renamed_by).
constexpr Pass kPasses[] = {
    {stopped_world},         // computing while other threads stand still is a collection
    {awaited_work},          // what a worker or a tool does for the program is input
    {brief_steps},           // the time that the walk left open goes to the gap's main cause
    {enclosing_task},        // the parts of a compilation, an import or the like take its name
    {compiler_cache},        // and so do those of one that shows only by its files
    {own_log},               // the program's log explains what is still vague
    {lost_records},          // what still has no reason may be work that the trace lacks
    {.on_tally = patterns},  // a grid or a repetition, over all the gaps of a tally
};

void blame_site(const IndexedTrace& index, GapSite site, std::vector<Slice>& slices) {
  walk_gap(index, site, slices);
  // Millions of gaps are one routine slice, which only a task can rename.
  if (site.late.empty() && site.gap.length() < kNegligible && index.tasks.empty()) return;
  for (const Pass& pass : kPasses) {
    if (pass.on_gap != nullptr) pass.on_gap(index, site, slices);
  }
}

}  // namespace

void blame_gap(const IndexedTrace& index, const Device& device, const Gap& gap, std::vector<Slice>& slices) {
  slices.clear();
  const GpuWork* previous = &device.work[gap.previous];
  const GpuWork* next = work_after(device, gap);
  // The scope may have cut the gap. Its cause is that of the whole hole.
  const Interval hole = whole_hole(index.trace, device, gap);
  blame_site(index, {device, hole, previous, next, (next != nullptr ? next : previous)->launcher}, slices);
  if (hole == gap) return;
  for (Slice& slice : slices) static_cast<Interval&>(slice) = intersect(slice, gap);
  std::erase_if(slices, [](const Slice& slice) { return slice.empty(); });
}

std::vector<Slice> blame_startup(const IndexedTrace& index, const Device& device, Ns since) {
  std::vector<Slice> slices;
  if (!device.work.empty() && since < device.work.front().start) {
    const GpuWork& first = device.work.front();
    blame_site(index, {device, {since, first.start}, nullptr, &first, first.launcher}, slices);
  }
  return slices;
}

void finish_tally(const IndexedTrace& index, Tally& tally) {
  for (const Pass& pass : kPasses) {
    if (pass.on_tally != nullptr) pass.on_tally(index, tally);
  }
}

}  // namespace gapscope
