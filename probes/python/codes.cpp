#include "probes/python/codes.h"

#include <algorithm>

#include "probes/python/line_table.h"

namespace gapscope::python {
namespace {

constexpr size_t kMostCodes = 100'000;
constexpr uint64_t kInstructionSize = 2;

enum Flags : uint32_t { kTakesArgs = 0x4, kTakesKeywords = 0x8, kCoroutine = 0x80 };

size_t head_size_of(const Offsets& at) {
  return std::max({at.file, at.name, at.line_table, at.first_traceable, at.bytecode_copies}) + sizeof(Address);
}

}  // namespace

Codes::Code* Codes::code_from(Address address, std::string_view head) {
  const Offsets& at = objects_.at;
  if (!objects_.is_type(field_of<Address>(head, at.type), "code")) return nullptr;
  const Identity identity{field_of<Address>(head, at.name), field_of<Address>(head, at.file),
                          field_of<Address>(head, at.line_table), field_of<uint32_t>(head, at.first_line)};
  if (const auto known = known_.find(address); known != known_.end() && known->second.identity == identity)
    return &known->second;

  auto name = objects_.text(identity[0]);
  auto file = objects_.text(identity[1]);
  auto table = objects_.bytes(identity[2]);
  if (!name || !file || !table) return nullptr;
  const auto flags = field_of<uint32_t>(head, at.flags);
  const auto in_file = [&](std::string_view part) { return file->find(part) != std::string::npos; };
  const bool threading = file->ends_with("/threading.py");
  const Place traits{.is_coroutine = (flags & kCoroutine) != 0,
                     .is_event_loop = in_file("/asyncio/") || in_file("/uvloop/"),
                     .starts_thread = name == "_bootstrap" && threading,
                     .joins = (name == "join" || name == "_wait_for_tstate_lock") && threading,
                     .enters = name == "__enter__",
                     .in_threading = threading};
  return &(known_[address] = {
               identity,
               {std::move(*name), std::move(*file), 0, (flags & kTakesArgs) != 0 && (flags & kTakesKeywords) != 0},
               std::move(*table),
               field_of<int32_t>(head, at.first_line),
               field_of<uint32_t>(head, at.first_traceable) * kInstructionSize,
               traits});
}

// In bytes. Nothing for a frame that stands before its first instruction.
std::optional<uint64_t> Codes::offset_of(const RawFrame& frame, std::string_view head) const {
  const Offsets& at = objects_.at;
  if (objects_.layout.minor < 11) {
    if (static_cast<int32_t>(frame.instruction) < 0) return std::nullopt;
    return static_cast<uint32_t>(frame.instruction) * (objects_.layout.minor == 10 ? kInstructionSize : 1);
  }
  const Address copies = field_of<Address>(head, at.bytecode_copies) + at.first_copy;
  const Address bytecode = frame.bytecode_copy > 0
                               ? read_pointer(objects_.read, copies + frame.bytecode_copy * sizeof(Address))
                               : frame.code + at.bytecode;
  if (frame.instruction == bytecode - kInstructionSize) return std::nullopt;
  return frame.instruction - bytecode;
}

std::optional<std::vector<Place>> Codes::places_of(std::span<const RawFrame> frames) {
  if (known_.size() > kMostCodes) known_.clear();
  // A deep network's stack has the same few functions again and again.
  std::vector<Address> distinct(frames.size());
  std::ranges::transform(frames, distinct.begin(), &RawFrame::code);
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  const size_t head_size = head_size_of(objects_.at);
  std::string heads(distinct.size() * head_size, '\0');
  std::vector<Piece> pieces;
  pieces.reserve(distinct.size());
  for (const Address address : distinct) pieces.push_back({address, {&heads[pieces.size() * head_size], head_size}});
  if (objects_.read(pieces) != pieces.size()) return std::nullopt;

  std::vector<Place> places;
  for (const RawFrame& frame : frames) {
    const std::span<char> copy = pieces[std::ranges::lower_bound(distinct, frame.code) - distinct.begin()].into;
    const std::string_view head(copy.data(), copy.size());
    Code* code = code_from(frame.code, head);
    if (code == nullptr) return std::nullopt;
    Place& place = places.emplace_back(code->traits);
    const auto offset = offset_of(frame, head);
    if (!offset || *offset < code->first_traceable) continue;
    if (const auto known = code->numbers.find(*offset); known != code->numbers.end()) {
      place.number = known->second;
      continue;
    }
    const auto line = line_at(objects_.layout.minor, code->table, code->first_line, *offset);
    if (!line || *offset % kInstructionSize != 0) return std::nullopt;
    code->line.line = *line;
    if ((place.number = number_(code->line)) == 0) return std::nullopt;
    code->numbers[*offset] = place.number;
  }
  return places;
}

}  // namespace gapscope::python
