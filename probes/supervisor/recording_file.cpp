#include "probes/supervisor/recording_file.h"

#include <cerrno>

namespace gapscope::supervisor {
namespace {

constexpr uint64_t kRoomForEnding = 200;

}  // namespace

RecordingFile::RecordingFile(outside::Descriptor file, std::optional<uint64_t> max_bytes)
    : file_(std::move(file)), max_bytes_(max_bytes.value_or(UINT64_MAX)) {
  append(rec::file_header());
}

void RecordingFile::flush() {
  if (block_.empty()) return;
  const std::string packed = block_.pack();
  full_ = full_ || packed.size() + kRoomForEnding > max_bytes_ - size_;
  if (!full_) append(packed);
}

void RecordingFile::finish(int64_t time, bool program_runs_on) {
  flush();
  if (full_) block_.add(rec::Note{{}, kEndedEarly});
  block_.add(rec::Finish{{0, 0, time, time}, program_runs_on});
  append(block_.pack());
}

bool RecordingFile::nearly_full() const { return size_ >= max_bytes_ - max_bytes_ / 5; }

void RecordingFile::append(std::string_view bytes) {
  for (std::string_view rest = bytes; failure_.empty() && !rest.empty();) {
    const ssize_t written = write(file_.get(), rest.data(), rest.size());
    if (written > 0) {
      rest.remove_prefix(static_cast<size_t>(written));
    } else if (errno != EINTR) {
      failure_ = std::strerror(errno);
      [[maybe_unused]] const int cut = ftruncate(file_.get(), static_cast<off_t>(size_));
    }
  }
  if (failure_.empty()) size_ += bytes.size();
}

}  // namespace gapscope::supervisor
