#include "collectors/sqlite/journal.h"

#include <sqlite3.h>

#include <fstream>
#include <memory>

#include "collectors/support/error.h"

namespace gapscope::sqlite {

namespace fs = std::filesystem;

std::optional<fs::path> settled_copy(const fs::path& file, ScratchFolder& scratch) try {
  const fs::path real = fs::canonical(file);
  for (const char* suffix : {"-wal", "-journal"}) {
    const fs::path journal = fs::path(real) += suffix;
    // A journal that is done with is empty, or begins with zeros.
    if (!fs::is_regular_file(journal) || std::ifstream(journal).get() <= 0) continue;
    fs::path copy = scratch.path() / "settled.sqlite";
    for (const char* part : {"", suffix}) {
      fs::copy_file(fs::path(real) += part, fs::path(copy) += part);
      fs::permissions(fs::path(copy) += part, fs::perms::owner_read | fs::perms::owner_write);
    }
    sqlite3* opened = nullptr;
    sqlite3_open_v2(copy.c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
    const std::unique_ptr<sqlite3, int (*)(sqlite3*)> database(opened, sqlite3_close);
    if (sqlite3_exec(opened, "PRAGMA schema_version; PRAGMA journal_mode=DELETE", nullptr, nullptr, nullptr) !=
        SQLITE_OK)
      throw FileError(file,
                      std::string("cannot be read together with its ") + suffix + " file: " + sqlite3_errmsg(opened));
    return copy;
  }
  return std::nullopt;
} catch (const fs::filesystem_error& error) {
  throw FileError(file, "has a journal beside it, and the two cannot be copied to be read: " + error.code().message());
}

}  // namespace gapscope::sqlite
