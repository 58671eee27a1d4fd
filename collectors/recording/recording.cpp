#include "collectors/recording/recording.h"

#include <fmt/core.h>

#include <fstream>

#include "collectors/recording/assembler.h"
#include "collectors/support/error.h"
#include "probes/format/file.h"

namespace gapscope {
namespace {

namespace fs = std::filesystem;

void read_header(std::istream& stream, const fs::path& name) {
  std::string head = rec::file_header();
  head.resize(static_cast<size_t>(stream.read(head.data(), std::ssize(head)).gcount()));
  const auto version = rec::version_in(head);
  if (!version) throw FileError(name, "is not a whole gapscope recording");
  if (*version != rec::kVersion) {
    throw FileError(
        name, fmt::format("is a recording of format {}, and this gapscope reads format {}", *version, rec::kVersion));
  }
}

}  // namespace

bool is_recording(std::string_view first_bytes) { return first_bytes.starts_with(rec::kMagic); }

Trace load_recording(const fs::path& file, const LoadOptions& options) {
  std::ifstream stream(file, std::ios::binary);
  return load_recording(stream, file, options);
}

Trace load_recording(std::istream& stream, const fs::path& name, const LoadOptions& options) {
  const auto size = static_cast<double>(stream.seekg(0, std::ios::end).tellg());
  read_header(stream.seekg(0), name);
  recording::Assembler assembler;
  const rec::Ending ending = rec::read_blocks(stream, [&](std::string_view records) {
    options.progress("Reading the recording", static_cast<double>(stream.tellg()) / size);
    return assembler.add_block(records);
  });
  if (!assembler.has_session()) {
    throw FileError(name,
                    ending == rec::Ending::kDamaged ? "is damaged from its start" : "ends before its first record");
  }
  return std::move(assembler).finish(ending, options.jobs);
}

void append_symbols(const fs::path& file, uint64_t max_bytes, bool with_source) {
  if (std::error_code error; !fs::is_regular_file(file, error) || fs::is_empty(file, error)) return;
  std::ifstream stream(file, std::ios::binary);
  read_header(stream, file);
  recording::StackTable stacks;
  const rec::Ending ending = rec::read_blocks(stream, [&](std::string_view records) {
    return rec::decode(records, [&]<typename Record>(const Record& record) {
      if constexpr (std::is_same_v<Record, rec::Module>) stacks.add(record);
      if constexpr (requires { record.stack.size(); }) stacks.note_places(record.stack);
    });
  });
  if (ending != rec::Ending::kWhole) return;

  std::string packed;
  rec::Block block;
  stacks.look_up(with_source, [&](const rec::Symbol& symbol) {
    if (block.full()) packed += block.pack();
    block.add(symbol);
  });
  if (!block.empty()) packed += block.pack();
  const uint64_t size = fs::file_size(file);
  if (size + packed.size() > max_bytes) return;
  std::ofstream out(file, std::ios::binary | std::ios::app);
  out << packed;
  out.close();
  if (!out) fs::resize_file(file, size);
}

}  // namespace gapscope
