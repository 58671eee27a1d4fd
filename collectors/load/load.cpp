#include "collectors/load/load.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <string_view>

#include "collectors/kineto/kineto.h"
#include "collectors/load/packed.h"
#include "collectors/nsys/nsys.h"
#include "collectors/nvprof/nvprof.h"
#include "collectors/recording/recording.h"
#include "collectors/sqlite/journal.h"
#include "collectors/support/error.h"
#include "collectors/xprof/xprof.h"

namespace gapscope {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHeadSize = 8192;
constexpr uintmax_t kSpareDisk = 64 << 20;

std::string first_bytes(const fs::path& file) {
  std::error_code error;
  const auto status = fs::status(file, error);
  if (error) throw FileError(file, status.type() == fs::file_type::not_found ? "no such file" : error.message());
  if (fs::is_directory(status)) throw FileError(file, "is a folder, not a trace");
  if (!fs::is_regular_file(status)) throw FileError(file, "is a pipe or device; save the trace to a file first");
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw FileError(file, std::strerror(errno));
  std::string head(kHeadSize, '\0');
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  if (head.empty()) throw FileError(file, "is empty");
  return head;
}

Trace load_database(const fs::path& file, const fs::path& shown_as, const LoadOptions& options) {
  Database database(file, shown_as, options);
  if (is_nsys_export(database)) return load_nsys_export(database, options);
  if (is_nvprof_database(database)) return load_nvprof_database(database, options);
  if (database.has_table_starting("rocpd_")) {
    throw FileError(shown_as,
                    "is a ROCm profiler database (rocpd), which gapscope does not read. On AMD GPUs, record with the "
                    "PyTorch profiler or jax.profiler");
  }
  throw FileError(shown_as, "is a SQLite database, but not one that a profiler exported");
}

Trace load_sqlite(const fs::path& file, const LoadOptions& options) {
  ScratchFolder scratch;
  return load_database(sqlite::settled_copy(file, scratch).value_or(file), file, options);
}

Trace load_nsys_report(const fs::path& file, const LoadOptions& options) {
  return load_database(export_nsys_report(file, options), file, options);
}

struct Source {
  bool (*recognises)(std::string_view first_bytes);
  Trace (*load)(const fs::path& file, const LoadOptions& options);
};

// The first that recognises a file reads it. Kineto's test is the loosest.
constexpr Source kSources[] = {
    {Database::recognises, load_sqlite}, {is_nsys_report, load_nsys_report},       {is_recording, load_recording},
    {is_xprof_trace, load_xprof_trace},  {may_be_kineto_trace, load_kineto_trace},
};

const Source* source_of(std::string_view head) {
  const auto* found = std::ranges::find_if(kSources, [&](const Source& source) { return source.recognises(head); });
  return found != std::end(kSources) ? found : nullptr;
}

// Files that people mistake for traces, by their first bytes.
std::string why_not_a_trace(std::string_view head) {
  static constexpr std::pair<std::string_view, std::string_view> kLookAlikes[] = {
      {"BZh", "is compressed with bzip2; unpack it first (bzip2 -dk)"},
      {"PK\x03\x04", "is a zip archive; unpack it first"},
      {"version https://git-lfs", "is a Git LFS pointer, not the trace itself; fetch it with `git lfs pull`"},
      {"<?xml", "is XML. A Visual Profiler session holds no trace: give the database that `nvprof -o` wrote"},
      {"NVR", "is an Nsight Compute report, which has no timeline; record with `nsys profile`"},
  };
  constexpr size_t kTarMagicAt = 257;
  if (head.size() > kTarMagicAt && head.substr(kTarMagicAt).starts_with("ustar"))
    return "is a tar archive; unpack it first";
  for (const auto& [start, why] : kLookAlikes) {
    if (head.starts_with(start)) return std::string(why);
  }
  return "is not a trace that gapscope reads (`gapscope analyze --help` lists the formats)";
}

std::string first_unpacked_bytes(const fs::path& file) {
  std::string head = first_bytes(file);
  if (!is_packed(head)) return head;
  head.clear();
  unpack(file, [&](std::string_view piece) { return head.append(piece).size() < kHeadSize; });
  if (head.empty()) throw FileError(file, "is empty");
  return head.substr(0, kHeadSize);
}

Trace load_unpacked(const fs::path& file, const Source& source, const LoadOptions& options) {
  ScratchFolder scratch;
  const fs::path plain = scratch.path() / file.stem();
  options.progress("Unpacking", -1);
  std::ofstream out(plain, std::ios::binary);
  const uintmax_t room = fs::space(scratch.path()).available;
  uintmax_t written = 0;
  unpack(file, [&](std::string_view piece) {
    if ((written += piece.size()) + kSpareDisk > room || !out.write(piece.data(), std::ssize(piece)).flush())
      throw FileError(file, "is too large to unpack in " + scratch.path().parent_path().string() + "; set TMPDIR");
    return true;
  });
  try {
    return source.load(plain, options);
  } catch (const FileError& error) {
    throw FileError(file, error.why());
  }
}

}  // namespace

bool may_be_trace(const fs::path& file) {
  if (fs::is_empty(file)) return false;
  const std::string head = first_unpacked_bytes(file);
  const Source* source = source_of(head);
  return source != nullptr && (source->load != load_kineto_trace || has_keys_of_kineto_trace(head));
}

Trace load_trace(const fs::path& file, const LoadOptions& options) {
  const std::string own_head = first_bytes(file);
  const std::string head = first_unpacked_bytes(file);
  if (const Source* source = source_of(head)) {
    // PyTorch's traces are gzipped and huge, so their reader unpacks as it goes.
    const bool is_streamed = source->load == load_kineto_trace && own_head.starts_with("\x1f\x8b");
    return is_packed(own_head) && !is_streamed ? load_unpacked(file, *source, options) : source->load(file, options);
  }
  if (file.extension() == ".qdstrm") {
    throw FileError(file, "is an unfinished nsys recording; convert it to a report with nsys's QdstrmImporter");
  }
  throw FileError(file, why_not_a_trace(head));
}

}  // namespace gapscope
