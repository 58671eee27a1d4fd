#pragma once

#include <filesystem>
#include <memory>
#include <string>

struct gzFile_s;

namespace gapscope::kineto {

// Cuts a trace, plain or gzipped, into small JSON arrays of whole events, so that its text is never in memory at once.
// Throws FileError if the file is cut short or past a limit.
class Splitter {
 public:
  static constexpr size_t kLargestValue = 64 << 20;  // one event, or everything beside the events
  static constexpr int kDeepestNesting = 64;

  explicit Splitter(std::filesystem::path file);

  // Returns false at the end. Where the pieces are cut depends only on the text.
  bool next(std::string& piece);

  double share_read() const;

  // Once all is read: the document, with an empty array in place of the events.
  const std::string& outline() const { return outline_; }
  bool found_events() const { return stage_ != Stage::kBeforeEvents; }

 private:
  enum class Stage { kBeforeEvents, kInEvents, kAfterEvents };

  bool read_block();
  bool step(char c);
  void nest(char bracket);
  void scan_outline();
  // Returns where the last whole event ends, or 0.
  size_t scan_events();
  bool events_begin_here() const;

  std::filesystem::path file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> source_;
  double file_size_;

  std::string text_;  // read, and not yet handed on
  size_t scanned_ = 0;
  std::string outline_;
  Stage stage_ = Stage::kBeforeEvents;
  int depth_ = 0;
  int events_depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
  bool closed_ = false;  // the outermost value has ended
};

}  // namespace gapscope::kineto
