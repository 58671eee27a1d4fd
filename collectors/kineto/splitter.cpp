#include "collectors/kineto/splitter.h"

#include <fmt/core.h>
#include <zlib.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>

#include "collectors/support/error.h"

namespace gapscope::kineto {
namespace {

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr size_t kBlockSize = 200;  // so that short inputs are cut into pieces too
#else
constexpr size_t kBlockSize = 512 << 10;  // a piece and simdjson's index of it stay in the CPU's cache
#endif
constexpr std::string_view kBlanks = " \t\r\n";

constexpr int nesting_step(char c) { return c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0; }

// Sixteen bytes at once, in whatever vector instructions the CPU has.
using Bytes = uint8_t __attribute__((vector_size(16)));

// The top bit of each of 8 bytes that are 0 or 255, as the 8 bits of a number.
uint64_t gather_bits(uint64_t bytes) { return (bytes & 0x8040201008040201) * 0x0101010101010101 >> 56; }

// One bit for each of 64 bytes.
struct Marks {
  uint64_t quotes = 0;
  uint64_t brackets = 0;
  bool any_backslash = false;
};

Marks marks_of(const char* text) {
  using Halves = std::array<uint64_t, 2>;
  const auto bits = [](auto matches) {
    const auto halves = std::bit_cast<Halves>(matches);
    return gather_bits(halves[0]) | gather_bits(halves[1]) << 8;
  };
  Marks marks;
  decltype(Bytes{} == 0) backslashes{};
  for (int at = 0; at < 64; at += 16) {
    Bytes bytes;
    std::memcpy(&bytes, text + at, sizeof bytes);
    const Bytes folded = bytes | 0x20;  // '[' to '{', and ']' to '}'
    marks.quotes |= bits(bytes == '"') << at;
    marks.brackets |= bits((folded == '{') | (folded == '}')) << at;
    backslashes |= bytes == '\\';
  }
  marks.any_backslash = std::bit_cast<Halves>(backslashes) != Halves{};
  return marks;
}

// Sets each bit that has an odd number of set bits at or below it.
uint64_t running_parity(uint64_t bits) {
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

}  // namespace

Splitter::Splitter(std::filesystem::path file)
    : file_(std::move(file)),
      source_(gzopen(file_.c_str(), "rbe"), gzclose),
      file_size_(static_cast<double>(std::filesystem::file_size(file_))) {
  if (!source_) throw FileError(file_, std::string("cannot be opened: ") + std::strerror(errno));
  gzbuffer(source_.get(), 128 << 10);
}

double Splitter::share_read() const { return static_cast<double>(gzoffset(source_.get())) / file_size_; }

bool Splitter::read_block() {
  if (std::max(text_.size(), outline_.size()) > kLargestValue) {
    throw FileError(file_, fmt::format("has over {} MiB {}, which no PyTorch profiler trace has", kLargestValue >> 20,
                                       stage_ == Stage::kInEvents ? "in one event" : "outside a list of traceEvents"));
  }
  const size_t held = text_.size();
  text_.resize(held + kBlockSize);
  const int got = gzread(source_.get(), text_.data() + held, kBlockSize);
  int status = Z_OK;
  gzerror(source_.get(), &status);
  if (status == Z_ERRNO) throw FileError(file_, std::string("cannot be read: ") + std::strerror(errno));
  if (status == Z_BUF_ERROR) throw FileError(file_, "is cut short (its gzip data ends early); copy or record it again");
  if (got < 0) throw FileError(file_, "is damaged (its gzip data cannot be unpacked); copy or record it again");
  text_.resize(held + got);
  return got > 0;
}

bool Splitter::events_begin_here() const {
  if (stage_ != Stage::kBeforeEvents || depth_ > 2) return false;
  std::string_view before(outline_.data(), outline_.size() - 1);
  before = before.substr(0, before.find_last_not_of(" \t\r\n:") + 1);
  return depth_ == 1 || before.ends_with("\"traceEvents\"");
}

// Returns whether the character is outside all strings.
bool Splitter::step(char c) {
  if (std::exchange(escaped_, false)) return false;
  escaped_ = in_string_ && c == '\\';
  in_string_ ^= c == '"';
  return !in_string_ && c != '"';
}

void Splitter::nest(char bracket) {
  depth_ += nesting_step(bracket);
  if (depth_ > kDeepestNesting) {
    throw FileError(file_, fmt::format("is nested over {} levels deep, which no trace is", kDeepestNesting));
  }
}

void Splitter::scan_outline() {
  while (scanned_ < text_.size() && stage_ != Stage::kInEvents) {
    const char c = text_[scanned_++];
    const bool byte_order_mark = outline_.empty() && (c & 0x80) != 0;
    if (byte_order_mark) continue;
    outline_ += c;
    if (!step(c) || kBlanks.find(c) != std::string_view::npos) continue;
    if (depth_ == 0 && (nesting_step(c) <= 0 || closed_))
      throw FileError(file_, "is not one JSON object or list, so it is not a PyTorch profiler trace");
    nest(c);
    closed_ = depth_ == 0;
    if (c == '[' && events_begin_here()) {
      stage_ = Stage::kInEvents;
      events_depth_ = depth_;
    }
  }
  text_.erase(0, std::exchange(scanned_, 0));
}

size_t Splitter::scan_events() {
  size_t whole = 0;
  // Returns whether this bracket ends the list of events.
  const auto ends_list = [&](size_t at) {
    nest(text_[at]);
    if (depth_ == events_depth_) whole = at + 1;
    if (depth_ >= events_depth_) return false;
    whole = scanned_ = at;  // the outline takes the bracket
    depth_ = events_depth_;
    in_string_ = false;
    stage_ = Stage::kAfterEvents;
    return true;
  };
  while (scanned_ < text_.size()) {
    const size_t end = std::min(scanned_ + 64, text_.size());
    const Marks marks = end - scanned_ == 64 ? marks_of(&text_[scanned_]) : Marks{.any_backslash = true};
    if (marks.any_backslash || escaped_) {
      for (size_t at = scanned_; at < end; ++at) {
        if (step(text_[at]) && nesting_step(text_[at]) != 0 && ends_list(at)) return whole;
      }
    } else {
      const uint64_t quoted = running_parity(marks.quotes) ^ (in_string_ ? ~uint64_t{0} : 0);
      for (uint64_t brackets = marks.brackets & ~quoted; brackets != 0; brackets &= brackets - 1) {
        if (ends_list(scanned_ + std::countr_zero(brackets))) return whole;
      }
      in_string_ = quoted >> 63 != 0;
    }
    scanned_ = end;
  }
  return whole;
}

bool Splitter::next(std::string& piece) {
  while (scanned_ < text_.size() || read_block()) {
    if (stage_ != Stage::kInEvents) {
      scan_outline();
    } else if (const size_t whole = scan_events(); whole > 0) {
      const size_t first = std::min(whole, text_.find_first_not_of(" \t\r\n,"));
      const size_t last = text_.find_last_not_of(" \t\r\n,", whole - 1) + 1;
      piece.assign("[").append(text_, first, std::max(first, last) - first).append("]");
      text_.erase(0, whole);
      scanned_ -= whole;
      return true;
    }
  }
  if (outline_.find_first_not_of(kBlanks) == std::string::npos) throw FileError(file_, "is empty");
  if (!closed_) throw FileError(file_, "is cut short (its JSON does not end); copy or record it again");
  return false;
}

}  // namespace gapscope::kineto
