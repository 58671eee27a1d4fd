#include "probes/python/stack_reader.h"

#include <algorithm>

namespace gapscope::python {
namespace {

// Python's own limit is 1,000. More is a cycle, or a recursion that is not worth following.
constexpr size_t kDeepest = 2048;
constexpr size_t kLongestAwaitChain = 64;
// From this owner on, a frame only marks where C called Python.
constexpr uint8_t kOwnedByC = 3;

}  // namespace

// Boyer and Moore's majority vote. The cap lets another take over once the program moves on.
void StackReader::Coroutine::vote(Address seen_frame, Address seen_code) {
  constexpr int kLargestLead = 20;
  if (lead == 0) *this = {seen_frame, seen_code};
  lead = frame == seen_frame && code == seen_code ? std::min(lead + 1, kLargestLead) : lead - 1;
}

RawFrame StackReader::raw_frame(std::string_view bytes) const {
  const Offsets& at = objects_.at;
  return {Objects::untagged(field_of<Address>(bytes, at.code)),
          objects_.layout.minor >= 11 ? field_of<Address>(bytes, at.instruction)
                                      : field_of<uint32_t>(bytes, at.instruction),
          field_of<int32_t>(bytes, at.bytecode_copy)};
}

Address StackReader::pointer_at(Address address) {
  return field_of<Address>(snapshot_.get(objects_.read, address, sizeof(Address)), 0);
}

bool StackReader::copy() {
  const Offsets& at = objects_.at;
  snapshot_.renew(objects_.read);
  copied_.clear();
  addresses_.clear();
  if (pointer_at(state_ + at.thread_interpreter) != interpreter_) return false;
  pthread_ = pointer_at(state_ + at.pthread);
  Address frame = pointer_at(state_ + at.top_frame);
  if (at.frame_in_cframe != kAbsent) frame = pointer_at(frame + at.frame_in_cframe);
  const size_t size =
      std::max({at.caller, at.code, at.instruction, at.owner, at.bytecode_copy}) / sizeof(Address) * sizeof(Address) +
      sizeof(Address);
  for (size_t depth = 0; frame != 0; ++depth) {
    const std::string_view bytes = snapshot_.get(objects_.read, frame, size);
    if (bytes.empty() || depth == kDeepest) return false;
    if (field_of<uint8_t>(bytes, at.owner) < kOwnedByC) {
      copied_.push_back(raw_frame(bytes));
      addresses_.push_back(frame);
    }
    frame = field_of<Address>(bytes, at.caller);
  }
  return true;
}

// The frame of the coroutine that this one awaits, which is on top of its values; 0 if that is a future or the like.
Address StackReader::awaited_frame(Address frame, std::string_view bytes) {
  const Offsets& at = objects_.at;
  const int minor = objects_.layout.minor;
  const Address values = minor == 10 ? field_of<Address>(bytes, at.values) : frame + at.locals;
  const Address top = minor < 10 || minor >= 14 ? field_of<Address>(bytes, at.values_top)
                                                : values + field_of<int32_t>(bytes, at.values_top) * sizeof(Address);
  // From 3.15 on, a slot for an index lies above it.
  const Address awaited = Objects::untagged(read_pointer(objects_.read, top - (minor >= 15 ? 2 : 1) * sizeof(Address)));
  if (!objects_.is_a(awaited, "coroutine")) return 0;
  return minor >= 11 ? awaited + at.coroutine_frame : read_pointer(objects_.read, awaited + at.coroutine_frame);
}

// A suspended coroutine is on no thread's stack. Its frame stays where it was while it ran, though.
std::vector<RawFrame> StackReader::awaiting_frames() {
  const Offsets& at = objects_.at;
  const bool embedded = objects_.layout.minor >= 11;
  std::vector<RawFrame> frames;
  for (Address frame = usual_.frame; frame != 0 && frames.size() < kLongestAwaitChain;) {
    const Address holder = embedded ? frame - at.coroutine_frame : frame;
    const std::string bytes = read_bytes(objects_.read, frame, at.locals).value_or("");
    if (!objects_.is_a(holder, embedded ? "coroutine" : "frame") ||
        read_value<int8_t>(objects_.read, holder + at.coroutine_state) != at.awaiting ||
        (!embedded && objects_.layout.minor < 10 && field_of<Address>(bytes, at.values_top) == 0)) {
      break;
    }
    frames.insert(frames.begin(), raw_frame(bytes));
    frame = awaited_frame(frame, bytes);
  }
  if (!frames.empty() && frames.back().code != usual_.code) frames.clear();
  return frames;
}

const std::vector<uint32_t>* StackReader::lines() {
  // The callers that have not moved keep their code objects alive, so they need no second look.
  const size_t same =
      std::mismatch(copied_.rbegin(), copied_.rend(), placed_.rbegin(), placed_.rend()).first - copied_.rbegin();
  const auto moved = codes_.places_of(std::span(copied_).first(copied_.size() - same));
  if (!moved) return nullptr;
  places_.erase(places_.begin(), places_.end() - static_cast<ptrdiff_t>(same));
  places_.insert(places_.begin(), moved->begin(), moved->end());
  placed_ = copied_;

  lines_.clear();
  const auto add = [&](const std::vector<Place>& places) {
    for (const Place& place : places) {
      if (place.number != 0) lines_.push_back(place.number);
    }
  };
  const auto outermost = std::ranges::find_if(places_.rbegin(), places_.rend(), &Place::is_coroutine);
  if (outermost != places_.rend()) {
    const size_t index = places_.rend() - outermost - 1;
    usual_.vote(addresses_[index], copied_[index].code);
  } else if (usual_.lead > 0 &&
             std::any_of(places_.begin(), places_.begin() + std::min<ptrdiff_t>(2, std::ssize(places_)),
                         std::mem_fn(&Place::is_event_loop))) {
    // It waits in the loop's own code, or in the selector that the loop calls.
    add(codes_.places_of(awaiting_frames()).value_or(std::vector<Place>{}));
  }
  add(places_);
  return &lines_;
}

Address StackReader::thread_object() const {
  const auto start = std::ranges::find_if(places_, &Place::starts_thread);
  if (start == places_.end() || placed_ != copied_) return 0;
  return Objects::untagged(read_pointer(objects_.read, addresses_[start - places_.begin()] + objects_.at.locals));
}

std::string StackReader::thread_name() {
  const Address self = thread_object();
  return self != 0 ? objects_.text(objects_.attribute(self, "_name")).value_or("") : "";
}

std::vector<StackReader::Slots> StackReader::slots(size_t most_frames) const {
  constexpr uint64_t kMostSlots = 512;
  const Offsets& at = objects_.at;
  const auto references = [&](Address from, uint64_t count) {
    const std::string bytes =
        read_bytes(objects_.read, from, std::min(count, kMostSlots) * sizeof(Address)).value_or("");
    std::vector<Address> found;
    for (size_t i = 0; i < bytes.size(); i += sizeof(Address))
      found.push_back(Objects::untagged(field_of<Address>(bytes, i)));
    return found;
  };
  std::vector<Slots> frames;
  for (size_t i = 0; placed_ == copied_ && i < std::min(copied_.size(), most_frames); ++i) {
    const auto count_at = [&](int field) {
      return read_value<uint32_t>(objects_.read, copied_[i].code + field).value_or(0);
    };
    const Address locals = addresses_[i] + at.locals;
    const Address values = at.values != kAbsent ? read_pointer(objects_.read, addresses_[i] + at.values)
                                                : locals + count_at(at.local_count) * sizeof(Address);
    frames.push_back({places_[i], references(locals, (values - locals) / sizeof(Address)),
                      references(values, count_at(at.value_count))});
  }
  return frames;
}

}  // namespace gapscope::python
