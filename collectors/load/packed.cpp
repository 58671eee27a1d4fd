#include "collectors/load/packed.h"

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <fstream>
#include <memory>
#include <span>
#include <string>

#include "collectors/support/error.h"

namespace gapscope {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::string_view kXzMagic = "\xfd\x37zXZ";
constexpr std::string_view kZstdMagic = "\x28\xb5\x2f\xfd";
constexpr size_t kPackedBlock = 256 << 10;

// kWhole where the input may end, though another stream may follow.
enum class Unpacked : uint8_t { kPart, kWhole, kDamaged };

// Takes from the front of `in`, and fills the front of `out`. It leaves what remains of each.
using Unpacker = std::function<Unpacked(std::span<uint8_t>& in, std::span<uint8_t>& out)>;

// zlib and liblzma have one interface.
int advance(auto& stream, std::span<uint8_t>& in, std::span<uint8_t>& out, const auto& code) {
  stream.next_in = in.data();
  stream.avail_in = in.size();
  stream.next_out = out.data();
  stream.avail_out = out.size();
  const int status = code();
  in = in.last(stream.avail_in);
  out = out.last(stream.avail_out);
  return status;
}

Unpacker gzip_unpacker() {
  const std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* one) { inflateEnd(one), delete one; });
  if (inflateInit2(stream.get(), 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  return [stream](auto& in, auto& out) {
    const int status = advance(*stream, in, out, [&] { return inflate(stream.get(), Z_NO_FLUSH); });
    if (status == Z_STREAM_END) return inflateReset(stream.get()), Unpacked::kWhole;
    return status == Z_OK || status == Z_BUF_ERROR ? Unpacked::kPart : Unpacked::kDamaged;
  };
}

Unpacker xz_unpacker() {
  const std::shared_ptr<lzma_stream> stream(new lzma_stream{}, [](lzma_stream* one) { lzma_end(one), delete one; });
  const auto begin = [stream] {
    if (lzma_stream_decoder(stream.get(), UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  };
  begin();
  return [stream, begin](auto& in, auto& out) {
    const int status = advance(*stream, in, out, [&] { return lzma_code(stream.get(), LZMA_RUN); });
    if (status == LZMA_STREAM_END) return begin(), Unpacked::kWhole;
    return status == LZMA_OK || status == LZMA_BUF_ERROR ? Unpacked::kPart : Unpacked::kDamaged;
  };
}

Unpacker zstd_unpacker() {
  const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, 31);  // for zstd --long
  return [context](auto& in, auto& out) {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t status = ZSTD_decompressStream(context.get(), &to, &from);
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    return status == 0 ? Unpacked::kWhole : ZSTD_isError(status) != 0 ? Unpacked::kDamaged : Unpacked::kPart;
  };
}

}  // namespace

bool is_packed(std::string_view head) {
  return head.starts_with(kGzipMagic) || head.starts_with(kXzMagic) || head.starts_with(kZstdMagic);
}

void unpack(const std::filesystem::path& file, const std::function<bool(std::string_view)>& take) {
  std::ifstream stream(file, std::ios::binary);
  const int first = stream.peek();
  const Unpacker unpacker = first == kGzipMagic[0]   ? gzip_unpacker()
                            : first == kZstdMagic[0] ? zstd_unpacker()
                                                     : xz_unpacker();
  std::vector<uint8_t> packed(kPackedBlock);
  std::vector<uint8_t> plain(kPackedBlock);
  std::span<uint8_t> in;
  for (Unpacked state = Unpacked::kPart;;) {
    if (in.empty())
      in = std::span(packed).first(stream.read(reinterpret_cast<char*>(packed.data()), kPackedBlock).gcount());
    const bool at_end = in.empty();
    if (at_end && state == Unpacked::kWhole) return;
    std::span<uint8_t> out(plain);
    state = unpacker(in, out);
    const size_t made = plain.size() - out.size();
    if (made > 0 && !take({reinterpret_cast<const char*>(plain.data()), made})) return;
    if (state == Unpacked::kDamaged)
      throw FileError(file, "is damaged (it cannot be unpacked); copy or record it again");
    if (at_end && made == 0 && state == Unpacked::kPart)
      throw FileError(file, "is cut short (its compressed data ends early); copy or record it again");
  }
}

}  // namespace gapscope
