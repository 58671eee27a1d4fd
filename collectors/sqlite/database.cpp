#include "collectors/sqlite/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <deque>
#include <future>

#include "collectors/support/error.h"

namespace gapscope {
namespace {

constexpr size_t kBytesPerBatch = 1 << 20;
// One thread takes the rows, and it cannot keep up with more decoders than this.
constexpr size_t kMostDecoders = 4;

std::string read_only_uri(const std::filesystem::path& file) {
  std::string uri = "file://";
  for (const unsigned char c : std::filesystem::absolute(file).string()) {
    uri += std::isalnum(c) != 0 || c == '/' ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri + "?immutable=1";
}

}  // namespace

Database::Database(const std::filesystem::path& file, const std::filesystem::path& shown_as, const LoadOptions& options)
    : shown_as_(shown_as), options_(options), pages_(file, shown_as), schema_(nullptr, sqlite3_close) {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(read_only_uri(file).c_str(), &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
  schema_.reset(opened);
  if (status != SQLITE_OK) throw FileError(shown_as, fmt::format("cannot be opened: {}", sqlite3_errstr(status)));
  // Views and virtual tables have no root page, and no rows of their own.
  query("SELECT name, rootpage + 0 FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT NULL",
        [&](char** row) { roots_[row[0]] = std::atoll(row[1]); });
}

void Database::query(const std::string& sql, const std::function<void(char**)>& visit) const {
  using Visit = std::function<void(char**)>;
  const auto forward = [](void* target, int, char** row, char**) {
    (*static_cast<const Visit*>(target))(row);
    return 0;
  };
  if (sqlite3_exec(schema_.get(), sql.c_str(), forward, const_cast<Visit*>(&visit), nullptr) != SQLITE_OK) {
    pages_.damaged(sqlite3_errmsg(schema_.get()));
  }
}

std::vector<Database::Field> Database::fields_of(const std::string& table) const {
  std::vector<Field> fields;
  // A virtual generated column (hidden = 2) is not stored.
  query(fmt::format("SELECT name, upper(type) = 'INTEGER' AND pk = 1 AND sum(pk > 0) OVER () = 1 "
                    "FROM pragma_table_xinfo('{}') WHERE hidden != 2 ORDER BY cid",
                    table),
        [&](char** row) {
          fields.push_back({row[0], row[1] != nullptr && *row[1] == '1'});
        });
  return fields;
}

void Database::require(const std::string& table, std::initializer_list<const char*> columns) const {
  if (!has(table)) return;
  const auto fields = fields_of(table);
  for (const char* column : columns) {
    if (std::none_of(fields.begin(), fields.end(), [&](const Field& field) { return field.name == column; })) {
      throw FileError(shown_as_, fmt::format("its table {} has no column '{}'", table, column));
    }
  }
}

sqlite::Layout Database::layout_of(const std::string& table, const std::vector<Column>& columns) const {
  sqlite::Layout layout{columns};
  for (const Field& field : fields_of(table)) {
    const auto found =
        std::find_if(columns.begin(), columns.end(), [&](const Column& c) { return c.name == field.name; });
    const int index = found != columns.end() ? static_cast<int>(found - columns.begin()) : sqlite::Layout::kUnwanted;
    if (field.is_row_id && found != columns.end() && !found->is_text) layout.row_id_as = index;
    layout.wanted_as.push_back(index);
  }
  while (!layout.wanted_as.empty() && layout.wanted_as.back() == sqlite::Layout::kUnwanted) layout.wanted_as.pop_back();
  return layout;
}

void Database::for_each_batch(const std::string& table, const std::vector<Column>& columns,
                              const std::function<void(const sqlite::Batch&, float, float)>& visit) const {
  if (!has(table)) return;
  const sqlite::Layout layout = layout_of(table, columns);
  const std::vector<uint32_t> leaves = pages_.leaves_of(roots_.at(table));
  const size_t per_batch = kBytesPerBatch / pages_.page_size();
  const size_t count = (leaves.size() + per_batch - 1) / per_batch;
  const bool parallel = options_.jobs > 1 && count > 1;

  // Batches are used again, to spare their page faults.
  std::vector<sqlite::Batch> batches(parallel ? std::min<size_t>(options_.jobs, kMostDecoders) + 1 : 1);
  const auto decode = [&](size_t index) {
    const auto rest = std::span(leaves).subspan(index * per_batch);
    pages_.decode(rest.first(std::min(per_batch, rest.size())), layout, batches[index % batches.size()]);
  };
  std::deque<std::future<void>> pending;
  const auto share = [&](size_t done) { return static_cast<float>(done) / static_cast<float>(count); };
  for (size_t done = 0, next = 0; done < count; ++done) {
    for (; next < count && pending.size() < batches.size(); ++next) {
      pending.push_back(std::async(parallel ? std::launch::async : std::launch::deferred, decode, next));
    }
    pending.front().get();
    pending.pop_front();
    visit(batches[done % batches.size()], share(done), share(done + 1));
    options_.progress("Reading " + table, share(done + 1));
  }
}

}  // namespace gapscope
