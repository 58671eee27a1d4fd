#include "probes/format/file.h"

#include <sys/stat.h>
#include <zstd.h>

#include <bit>
#include <memory>
#include <new>

namespace gapscope::rec {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr size_t kWord = sizeof(uint32_t);

uint32_t word_at(const char* bytes) {
  uint32_t word = 0;
  std::memcpy(&word, bytes, kWord);
  return word;
}

ZSTD_CCtx* compressor() {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  return context.get();
}

}  // namespace

std::string file_header() { return std::string(kMagic).append(reinterpret_cast<const char*>(&kVersion), kWord); }

std::optional<uint32_t> version_in(std::string_view head) {
  if (!head.starts_with(kMagic) || head.size() < kMagic.size() + kWord) return std::nullopt;
  return word_at(head.data() + kMagic.size());
}

Module describe_module(uint32_t id, const std::string& path) {
  struct stat status {};
  if (!path.starts_with('/') || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {{}, id, path};
  return {{}, id, path, static_cast<uint64_t>(status.st_size), static_cast<uint64_t>(status.st_mtime)};
}

std::string Block::pack() {
  std::string packed(kWord + ZSTD_compressBound(size_), '\0');
  const size_t size = ZSTD_compress2(compressor(), packed.data() + kWord, packed.size() - kWord, bytes_.data(), size_);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  const auto word = static_cast<uint32_t>(size);
  std::memcpy(packed.data(), &word, kWord);
  packed.resize(kWord + size);
  packed.shrink_to_fit();
  size_ = 0;
  previous_ = {};
  return packed;
}

std::optional<std::string> unpack(std::string_view packed) {
  take_bytes(packed, kWord);
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kLargestBlock) return std::nullopt;
  std::string records(size, '\0');
  if (ZSTD_decompress(records.data(), size, packed.data(), packed.size()) != size) return std::nullopt;
  return records;
}

Ending read_blocks(std::istream& file, const std::function<bool(std::string_view records)>& visit) {
  std::string packed;
  while (file.peek() != std::istream::traits_type::eof()) {
    packed.resize(kWord);
    if (!file.read(packed.data(), kWord)) return Ending::kCutShort;
    const size_t size = word_at(packed.data());
    if (size > ZSTD_compressBound(kLargestBlock)) return Ending::kDamaged;
    packed.resize(kWord + size);
    if (!file.read(packed.data() + kWord, static_cast<std::streamsize>(size))) return Ending::kCutShort;
    const auto records = unpack(packed);
    if (!records || !visit(*records)) return Ending::kDamaged;
  }
  return Ending::kWhole;
}

}  // namespace gapscope::rec
