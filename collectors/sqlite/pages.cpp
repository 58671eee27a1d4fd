#include "collectors/sqlite/pages.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <utility>

#include "collectors/support/error.h"

namespace gapscope::sqlite {
namespace {

constexpr uint8_t kInteriorPage = 5;
constexpr uint8_t kLeafPage = 13;
constexpr size_t kInteriorHeader = 12;
constexpr size_t kLeafHeader = 8;
constexpr int kDeepestTree = 20;
constexpr size_t kPagesPerRead = 32;

}  // namespace

Pages::Pages(const std::filesystem::path& file, std::filesystem::path shown_as)
    : shown_as_(std::move(shown_as)), descriptor_(open(file.c_str(), O_RDONLY | O_CLOEXEC)) {
  try {
    read_header(std::filesystem::file_size(file));
  } catch (...) {
    close(descriptor_);
    throw;
  }
}

Pages::~Pages() { close(descriptor_); }

void Pages::damaged(const std::string& how) const {
  throw FileError(shown_as_, "is damaged (" + how + "); copy or export it again");
}

void Pages::read_header(uint64_t file_size) {
  std::array<uint8_t, 100> header{};
  const bool whole = pread(descriptor_, header.data(), header.size(), 0) == std::ssize(header);
  const auto number = [&](size_t at, size_t bytes) { return big_endian(&header[at], bytes); };
  page_size_ = number(16, 2) == 1 ? 65536 : number(16, 2);
  const bool states_size = number(24, 4) == number(92, 4);
  const uint64_t expected = !whole ? 512 : states_size ? page_size_ * number(28, 4) : 0;
  if (file_size < expected) {
    throw FileError(shown_as_,
                    fmt::format("is cut short ({} of {} bytes); copy or export it again", file_size, expected));
  }
  if (page_size_ < 512 || !std::has_single_bit(page_size_) || page_size_ - header[20] < 480)
    damaged("its page size is impossible");
  if (number(56, 4) > 1) throw FileError(shown_as_, "is a UTF-16 database, which no profiler writes");
  usable_size_ = page_size_ - header[20];
  page_count_ = file_size / page_size_;
}

void Pages::read(uint64_t first_page, size_t count, std::vector<uint8_t>& buffer) const {
  if (first_page < 2 || first_page > page_count_ || first_page + count - 1 > page_count_) damaged("a page is missing");
  const auto bytes = static_cast<ssize_t>(count * page_size_);
  buffer.resize(std::max(buffer.size(), bytes + kReadAhead));
  if (pread(descriptor_, buffer.data(), bytes, static_cast<off_t>((first_page - 1) * page_size_)) != bytes) {
    damaged("a page cannot be read");
  }
}

// All leaves lie equally deep, so the tree is opened level by level and no leaf but the first is read.
std::vector<uint32_t> Pages::leaves_of(int64_t root) const {
  std::vector<uint32_t> level = {static_cast<uint32_t>(root)};
  std::vector<uint8_t> page;
  for (int depth = 0; depth < kDeepestTree; ++depth) {
    read(level.front(), 1, page);
    if (page[0] == kLeafPage) return level;
    std::vector<uint32_t> children;
    for (const uint32_t number : level) {
      read(number, 1, page);
      const size_t cells = big_endian(&page[3], 2);
      if (page[0] != kInteriorPage || kInteriorHeader + 2 * cells > usable_size_) damaged("a table's tree is broken");
      for (size_t i = 0; i < cells; ++i) {
        const size_t cell = big_endian(&page[kInteriorHeader + 2 * i], 2);
        if (cell + 4 > usable_size_) damaged("a table's tree is broken");
        children.push_back(big_endian(&page[cell], 4));
      }
      children.push_back(big_endian(&page[8], 4));
      if (children.size() > page_count_) damaged("a table's tree has a loop");
    }
    level = std::move(children);
  }
  damaged("a table's tree has a loop");
}

void Pages::decode(std::span<const uint32_t> leaves, Batch& batch) const {
  batch.cell_count = 0;

  batch.texts.clear();
  uint64_t overflow_allowed = page_count_;
  for (size_t first = 0, count = 0; first < leaves.size(); first += count) {
    for (count = 1;
         count < kPagesPerRead && first + count < leaves.size() && leaves[first + count] == leaves[first] + count;)
      ++count;
    read(leaves[first], count, batch.pages);
    for (size_t i = 0; i < count; ++i)
      decode_leaf(Bytes(batch.pages).subspan(i * page_size_, usable_size_), batch, overflow_allowed);
  }
}

void Pages::decode_leaf(Bytes page, Batch& batch, uint64_t& overflow_allowed) const {
  const size_t cells = big_endian(&page[3], 2);
  if (page[0] != kLeafPage || kLeafHeader + 2 * cells > page.size()) damaged("a table's page is broken");
  const size_t width = batch.decoder.cell_count();
  const size_t first_cell = std::exchange(batch.cell_count, batch.cell_count + cells * width);
  batch.cells.resize(std::max(batch.cells.size(), batch.cell_count));
  int64_t* row = batch.cells.data() + first_cell;
  uint64_t claimed = 0;
  std::vector<uint8_t> payload;
  for (size_t i = 0; i < cells; ++i, row += width) {
    const size_t offset = big_endian(&page[kLeafHeader + 2 * i], 2);
    if (offset >= page.size()) damaged("a row lies outside its page");
    const uint8_t* at = &page[offset];
    const uint64_t size = read_varint(at);
    const auto row_id = static_cast<int64_t>(read_varint(at));
    const Bytes rest = page.subspan(std::min<size_t>(at - page.data(), page.size()));
    const uint8_t* record = rest.data();
    if (size > usable_size_ - 35) [[unlikely]] {
      payload = gather_payload(rest, size, overflow_allowed);
      record = payload.data();
    } else {
      // Rows that shared their bytes could make a small file decode to a huge one.
      claimed += size;
      if (size > rest.size() || claimed > page.size()) damaged("a row is broken");
    }
    if (!batch.decoder.decode({record, size}, row_id, row, batch.texts)) damaged("a row is broken");
  }
}

// A row that does not fit its page goes on in a chain of pages. The formula for the part that stays is the format's.
std::vector<uint8_t> Pages::gather_payload(Bytes cell, uint64_t size, uint64_t& overflow_allowed) const {
  const size_t least = (usable_size_ - 12) * 32 / 255 - 23;
  size_t local = least + (size - least) % (usable_size_ - 4);
  if (local > usable_size_ - 35) local = least;
  if (local + 4 > cell.size()) damaged("a row is broken");
  std::vector<uint8_t> payload(cell.begin(), cell.begin() + static_cast<ptrdiff_t>(local));
  std::vector<uint8_t> page;
  for (uint64_t next = big_endian(&cell[local], 4); payload.size() < size; next = big_endian(page.data(), 4)) {
    if (overflow_allowed-- == 0) damaged("a row's pages form a loop");
    read(next, 1, page);
    payload.insert(payload.end(), page.begin() + 4, page.begin() + static_cast<ptrdiff_t>(usable_size_));
  }
  payload.resize(size + kReadAhead);
  return payload;
}

}  // namespace gapscope::sqlite
