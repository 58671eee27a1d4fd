#include "probes/python/memory.h"

#include <sys/uio.h>

#include <algorithm>
#include <array>

namespace gapscope::python {
namespace {

// Copying this much more costs less than another piece does.
constexpr size_t kNearby = 512;
constexpr Address kSmallestPage = 4096;

}  // namespace

ReadMemory memory_of_process(pid_t pid) {
  return [pid](std::span<const Piece> pieces) {
    constexpr size_t kMostAtOnce = 256;
    std::array<iovec, kMostAtOnce> ours;
    std::array<iovec, kMostAtOnce> theirs;
    size_t done = 0;
    while (done < pieces.size()) {
      const size_t count = std::min(kMostAtOnce, pieces.size() - done);
      for (size_t i = 0; i < count; ++i) {
        const Piece& piece = pieces[done + i];
        ours[i] = {piece.into.data(), piece.into.size()};
        theirs[i] = {reinterpret_cast<void*>(piece.address), piece.into.size()};
      }
      ssize_t copied = process_vm_readv(pid, ours.data(), count, theirs.data(), count, 0);
      for (size_t i = 0; i < count; ++i, ++done) {
        copied -= std::ssize(pieces[done].into);
        if (copied < 0) return done;
      }
    }
    return done;
  };
}

std::optional<std::string> read_bytes(const ReadMemory& read, Address address, size_t size) {
  std::string bytes(size, '\0');
  const Piece piece{address, bytes};
  return size == 0 || read({&piece, 1}) == 1 ? std::optional(std::move(bytes)) : std::nullopt;
}

// In two pieces, since it may end just before memory that cannot be read.
std::string read_text(const ReadMemory& read, Address address, size_t longest) {
  constexpr size_t kPageSize = 4096;
  std::string text(longest, '\0');
  const size_t first = std::min(longest, kPageSize - address % kPageSize);
  const Piece pieces[] = {{address, std::span(text).first(first)}, {address + first, std::span(text).subspan(first)}};
  read(pieces);
  return text.substr(0, text.find('\0'));
}

void Snapshot::renew(const ReadMemory& read) {
  std::ranges::sort(used_, {}, &Part::address);
  parts_.clear();
  for (const Part& next : used_) {
    if (parts_.empty() || next.address - parts_.back().address > parts_.back().size + kNearby) {
      parts_.push_back({next.address, 0, parts_.empty() ? 0 : parts_.back().place + parts_.back().size});
    }
    parts_.back().size = std::max(parts_.back().size, next.address + next.size - parts_.back().address);
  }
  used_.clear();
  bytes_.resize(parts_.empty() ? 0 : parts_.back().place + parts_.back().size);
  std::vector<Piece> pieces;
  for (const Part& part : parts_) pieces.push_back({part.address, {&bytes_[part.place], part.size}});
  parts_.resize(read(pieces));
  last_hit_ = 0;
}

std::string_view Snapshot::get(const ReadMemory& read, Address address, size_t size) {
  const auto holds = [&](const Part& part) { return size <= part.size && address - part.address <= part.size - size; };
  if (last_hit_ >= parts_.size() || !holds(parts_[last_hit_]))
    last_hit_ = std::ranges::find_if(parts_, holds) - parts_.begin();
  if (last_hit_ == parts_.size()) {
    // A frame's callers mostly lie just below it.
    const size_t below = std::min<size_t>(address % kSmallestPage, 2 * kNearby);
    const auto copy = read_bytes(read, address - below, below + size);
    if (!copy) return {};
    parts_.push_back({address - below, copy->size(), bytes_.size()});
    bytes_ += *copy;
  }
  used_.push_back({address, size});
  const Part& part = parts_[last_hit_];
  return {&bytes_[part.place + (address - part.address)], size};
}

}  // namespace gapscope::python
