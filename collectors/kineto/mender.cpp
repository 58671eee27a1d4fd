#include "collectors/kineto/mender.h"

#include <zlib.h>

#include <cstring>
#include <fstream>
#include <memory>
#include <utility>

#include "collectors/kineto/parser.h"
#include "collectors/support/error.h"

namespace gapscope::kineto {
namespace {

constexpr size_t kLongestEvent = 1 << 20;
constexpr size_t kNowhere = std::string_view::npos;

std::string_view past_blanks(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
}

// Whether this can follow the quote that ends a string. After a key's value comes another key or the object's end.
bool can_follow_string(std::string_view rest, bool is_value_of_key) {
  rest = past_blanks(rest);
  if (rest.empty()) return true;
  if (!is_value_of_key) return rest[0] == ':' || rest[0] == ',' || rest[0] == ']';
  const std::string_view next = past_blanks(rest.substr(1));
  if (rest[0] == '}') return next.empty() || next[0] == ',' || next[0] == '}' || next[0] == ']';
  if (rest[0] != ',' || next.empty()) return rest[0] == ',';
  const size_t key_end = next[0] == '"' ? next.find('"', 1) : kNowhere;
  return key_end != kNowhere && past_blanks(next.substr(key_end + 1)).starts_with(':');
}

// A string may hold JSON of its own, so an end outside its brackets is preferred.
size_t end_of_string(std::string_view line, size_t from, bool is_value_of_key) {
  size_t first_possible = kNowhere;
  int depth = 0;
  for (size_t at = from; at < line.size(); ++at) {
    depth += line[at] == '{' ? 1 : line[at] == '}' ? -1 : 0;
    if (line[at] != '"' || !can_follow_string(line.substr(at + 1), is_value_of_key)) continue;
    if (depth <= 0) return at;
    first_possible = std::min(first_possible, at);
  }
  return std::min(first_possible, line.size());
}

void append_escaped(std::string_view text, std::string& out) {
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_escape = text[at] == '\\' && at + 1 < text.size() && (text[at + 1] == '"' || text[at + 1] == '\\');
    if (is_escape) ++at;
    if (text[at] == '"' || text[at] == '\\') out += '\\';
    out += static_cast<unsigned char>(text[at]) < ' ' ? ' ' : text[at];
  }
}

// Takes the file line by line. The text of one event is held back until it is known to be readable.
class Mender {
 public:
  explicit Mender(std::ostream& out) : out_(out) {}

  void add(std::string_view line) {
    const std::string_view text = past_blanks(line);
    const bool begins_event = text.starts_with('{') && std::exchange(began_document_, true);
    began_document_ = began_document_ || text.starts_with('[');
    if (begins_event || text.starts_with(']') || event_.size() > kLongestEvent) end_event();
    if (begins_event) in_event_ = true;
    for (size_t at = 0; at < line.size(); ++at)
      line[at] == '"' ? void(at = add_string(line, at + 1)) : add_mark(line[at]);
  }

  Mended finish() {
    end_event();
    return counts_;
  }

 private:
  // Returns the place of its last quote.
  size_t add_string(std::string_view line, size_t from) {
    const size_t end = end_of_string(line, from, last_mark_ == ':');
    const size_t before = event_.size();
    event_ += '"';
    append_escaped(line.substr(from, end - from), event_);
    event_ += last_mark_ = '"';
    changed_ = changed_ || end == line.size() || event_.size() - before != end - from + 2;
    return end;
  }

  void add_mark(char c) {
    if (last_mark_ == ':' && (c == ',' || c == '}')) {
      event_ += "null";
      changed_ = true;
    }
    event_ += c;
    if (static_cast<unsigned char>(c) > ' ') last_mark_ = c;
    if (!in_event_ || length_ != kNowhere) return;
    depth_ += c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0;
    if (c == '}' && depth_ == 0) length_ = event_.size();
  }

  void end_event() {
    const std::string_view rest = length_ != kNowhere ? past_blanks(std::string_view(event_).substr(length_)) : "?";
    const bool ends_well = rest.empty() || rest[0] == ']' || (rest[0] == ',' && past_blanks(rest.substr(1)).empty());
    if (in_event_ && !(ends_well && parser_.can_read(std::string_view(event_).substr(0, length_)))) {
      salvage();
    } else {
      counts_.kept += changed_ ? 1 : 0;
    }
    out_ << event_;
    event_.clear();
    in_event_ = changed_ = false;
    depth_ = 0;
    length_ = kNowhere;
  }

  // Most events need nothing from their arguments, which come last.
  void salvage() {
    const std::string separator = last_mark_ == ',' ? "," : "";
    const size_t arguments = event_.find("\"args\"");
    const std::string bare = event_.substr(0, arguments) + "\"args\":{}}";
    const bool is_kept = arguments != kNowhere && parser_.can_read(bare);
    ++(is_kept ? counts_.kept : counts_.lost);
    event_ = (is_kept ? bare : "{}") + separator;
  }

  std::ostream& out_;
  Parser parser_;
  Mended counts_;
  std::string event_;
  size_t length_ = kNowhere;  // of the event itself, once it has closed
  int depth_ = 0;
  char last_mark_ = 0;  // outside strings, and no blank
  bool began_document_ = false;
  bool in_event_ = false;
  bool changed_ = false;
};

}  // namespace

Mended mend(const std::filesystem::path& file, const std::filesystem::path& copy) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> source(gzopen(file.c_str(), "rbe"), gzclose);
  std::ofstream out(copy, std::ios::binary);
  Mender mender(out);
  std::string line(kLongestEvent, '\0');
  while (source && out && gzgets(source.get(), line.data(), kLongestEvent) != nullptr) {
    const std::string_view text(line.data(), std::strlen(line.data()));
    if (text.size() + 1 == kLongestEvent) throw FileError(file, "is not laid out as the profiler writes it");
    mender.add(text);
  }
  const Mended mended = mender.finish();
  int status = Z_ERRNO;
  if (source) gzerror(source.get(), &status);
  if (status != Z_OK || !out.flush()) throw FileError(file, "cannot be copied");
  return mended;
}

}  // namespace gapscope::kineto
