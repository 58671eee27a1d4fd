#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <random>
#include <system_error>

#include "probes/machine/survey.h"

namespace gapscope::machine {
namespace {

// Random, so that a file system that compresses has to write it all.
std::vector<uint64_t> random_words(size_t bytes) {
  std::vector<uint64_t> words(bytes / sizeof(uint64_t));
  std::generate(words.begin(), words.end(), std::mt19937_64());
  return words;
}

Spread fsync_after_writing(int file, size_t bytes, int64_t budget_ns) {
  const auto words = random_words(bytes);
  return sample_for(budget_ns, [&] {
    errno = ENOSPC;  // what a short write means
    if (pwrite(file, words.data(), bytes, 0) != static_cast<ssize_t>(bytes)) {
      throw std::system_error(errno, std::generic_category());
    }
    return time_ns([&] {
      if (fsync(file) != 0) throw std::system_error(errno, std::generic_category());
    });
  });
}

}  // namespace

void measure_disk(Survey& survey, int64_t budget_ns, const std::filesystem::path& folder) {
  std::string name = folder / ".gapscope-probe-XXXXXX";
  const int file = mkstemp(name.data());
  if (file < 0) {
    survey.skipped.push_back({"fsync", std::string("cannot write in the folder: ") + std::strerror(errno)});
    return;
  }
  unlink(name.c_str());
  try {
    survey.measurements.push_back({"fsync_ns", "fsync after writing 4 KiB", Unit::kNanoseconds,
                                   fsync_after_writing(file, size_t{4} << 10, budget_ns)});
    survey.measurements.push_back({"fsync_large_ns", "fsync after writing 8 MiB", Unit::kNanoseconds,
                                   fsync_after_writing(file, size_t{8} << 20, budget_ns)});
  } catch (const std::system_error& error) {
    survey.skipped.push_back({"fsync", error.what()});
  }
  close(file);
}

}  // namespace gapscope::machine
