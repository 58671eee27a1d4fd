#include <algorithm>

#include "probes/machine/facts.h"
#include "probes/machine/kernel_files.h"

namespace gapscope::machine {
namespace {

namespace fs = std::filesystem;

struct Mount {
  std::string device;  // "major:minor"
  std::string type;
};

// mountinfo writes a blank in a path as \040.
std::string without_octal_escapes(std::string text) {
  for (size_t at = 0; (at = text.find('\\', at)) != std::string::npos && at + 3 < text.size(); ++at) {
    text.replace(at, 4, 1, static_cast<char>(std::strtol(text.substr(at + 1, 3).c_str(), nullptr, 8)));
  }
  return text;
}

// Of the mounts above the folder the deepest holds it, and of equals the latest.
Mount mount_of(const fs::path& folder, const fs::path& root) {
  Mount found;
  size_t depth = 0;
  for (const std::string& line : lines_of(root / "proc/self/mountinfo")) {
    const auto fields = split(line, ' ');
    const auto dash = std::find(fields.begin(), fields.end(), "-");
    if (dash - fields.begin() < 5 || fields.end() - dash < 2) continue;
    const fs::path point = without_octal_escapes(fields[4]);
    const bool above = std::mismatch(point.begin(), point.end(), folder.begin(), folder.end()).first == point.end();
    if (!above || point.native().size() < depth) continue;
    depth = point.native().size();
    found = {fields[2], dash[1]};
  }
  return found;
}

}  // namespace

Facts disk_facts(const fs::path& folder, const fs::path& root) {
  Facts facts;
  std::error_code unreadable;
  const Mount mount = mount_of(fs::weakly_canonical(fs::absolute(folder, unreadable), unreadable), root);
  if (mount.type.empty()) return facts;
  facts["file_system"] = mount.type;

  fs::path disk = fs::canonical(root / "sys/dev/block" / mount.device, unreadable);
  if (unreadable) return facts;  // memory, an overlay or the network
  if (fs::exists(disk / "partition", unreadable)) disk = disk.parent_path();
  facts["disk_name"] = disk.filename().string();
  add_text(facts, "disk_model", first_line(disk / "device/model"));
  add_text(facts, "disk_scheduler", selected_choice(first_line(disk / "queue/scheduler")));
  add_text(facts, "disk_write_cache", first_line(disk / "queue/write_cache"));
  if (const auto spins = leading_integer(first_line(disk / "queue/rotational"))) facts["disk_rotational"] = *spins != 0;
  return facts;
}

}  // namespace gapscope::machine
