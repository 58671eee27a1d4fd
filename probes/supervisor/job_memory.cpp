#include "probes/supervisor/job_memory.h"

#include <algorithm>

#include "probes/outside/proc.h"

namespace gapscope::supervisor {
namespace {

constexpr size_t kMostNotes = 100;
constexpr size_t kMostCollections = 256;

}  // namespace

void JobMemory::add(const rec::Watch& watch) {
  if (watch.what != rec::Watch::What::kLibc) return;
  saw_libc_ = true;
  probed_.insert(watch.pid);
}

void JobMemory::add(const rec::Hold& hold) {
  if (hold.why != rec::Hold::Why::kGilCollection && hold.why != rec::Hold::Why::kWorldCollection) return;
  if (collections_.size() == kMostCollections) collections_.pop_front();
  collections_.push_back({hold, std::string(hold.detail)});
}

bool JobMemory::add_note(std::string_view sentence) {
  if (notes_.size() == kMostNotes || std::ranges::count(notes_, sentence) > 0) return false;
  notes_.emplace_back(sentence);
  return true;
}

void JobMemory::forget_ended() {
  std::erase_if(probed_, [](uint32_t pid) { return !outside::exists(pid, pid); });
  std::erase_if(range_stacks_, [](const auto& entry) { return !outside::exists(entry.second.pid, entry.first); });
}

void JobMemory::write_collections(rec::Channel& channel, int64_t since) const {
  for (const Collection& one : collections_) {
    if (one.hold.end > since) rec::write_once(channel, rec::Hold{one.hold, one.hold.why, one.detail});
  }
}

}  // namespace gapscope::supervisor
