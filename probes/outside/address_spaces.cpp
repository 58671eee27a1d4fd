#include "probes/outside/address_spaces.h"

#include <csignal>

#include "probes/channel/channel.h"
#include "probes/format/file.h"

namespace gapscope::outside {

void AddressSpaces::begin(uint32_t pid) {
  Space& space = spaces_[pid];
  read_maps(pid, space);
  space.next_reading = 0;
}

void AddressSpaces::read_maps(uint32_t pid, Space& space) {
  std::vector<Mapping> code;
  for (outside::Mapping& mapping : mappings_of(pid)) {
    if (mapping.path.empty()) mapping.path = "[generated code]";
    if (mapping.executable) code.push_back({std::move(mapping)});
  }
  if (!code.empty()) space.code = std::move(code);
}

AddressSpaces::Mapping* AddressSpaces::find(Space& space, uint64_t address) {
  const auto found = std::ranges::partition_point(space.code, [&](const Mapping& m) { return m.end <= address; });
  return found != space.code.end() && found->start <= address ? &*found : nullptr;
}

// Reading the maps takes a lock of the process's, so a reading that did not help is not soon repeated.
AddressSpaces::Mapping* AddressSpaces::find_afresh(uint32_t pid, Space& space, uint64_t address) {
  if (Mapping* known = find(space, address)) return known;
  const int64_t now = rec::clock_now();
  if (now < space.next_reading) return nullptr;
  read_maps(pid, space);
  Mapping* found = find(space, address);
  if (found == nullptr) space.next_reading = now + 1000 * rec::kMillisecond;
  return found;
}

uint32_t AddressSpaces::module_of(Mapping& mapping) {
  if (mapping.module != 0) return mapping.module;
  const auto [entry, added] = modules_.try_emplace(mapping.path, modules_.size() + 1);
  if (added) define_(rec::describe_module(entry->second, entry->first));
  return mapping.module = entry->second;
}

std::string_view AddressSpaces::portable(uint32_t pid, std::string_view addresses, bool guessed) {
  const size_t count = addresses.size() / sizeof(uint64_t);
  if (count == 0) return {};
  stack_.resize(count * 2 * rec::kLongestNumber);
  char* out = stack_.data();
  Space& space = spaces_[pid];
  for (size_t i = 0; i < count; ++i) {
    uint64_t address = 0;
    std::memcpy(&address, addresses.data() + i * sizeof address, sizeof address);
    const bool returns_here = guessed && i > 0;
    Mapping* mapping = returns_here ? find(space, --address) : find_afresh(pid, space, address);
    if (mapping == nullptr) break;
    out = rec::put_number(out, module_of(*mapping));
    out = rec::put_number(out, mapping->path.starts_with('/') ? address - mapping->start + mapping->offset : 0);
  }
  return {stack_.data(), out};
}

// On the second call after its end, so that its last records still find it.
void AddressSpaces::forget_ended() {
  std::erase_if(spaces_, [](const auto& entry) { return entry.second.ended; });
  for (auto& [pid, space] : spaces_) space.ended = kill(static_cast<pid_t>(pid), 0) != 0;
}

}  // namespace gapscope::outside
