// Our reader of SQLite's pages, against SQLite itself and against damage.
#include <sqlite3.h>

#include <catch2/catch.hpp>
#include <random>

#include "collectors/sqlite/database.h"
#include "collectors/support/error.h"
#include "tests/support/scratch.h"

namespace gapscope::testing {
namespace {

// Integers of every width, texts that overflow their page, holes left by deleted rows, and a column added later.
constexpr const char* kAwkwardTable = R"(
  CREATE TABLE t(skipped, id INTEGER PRIMARY KEY, twice AS (id * 2), number, words TEXT);
  WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 1500)
  INSERT INTO t SELECT zeroblob(i % 97), i * 1000003 - 99, nullif((1 << i % 63) * (i % 3 - 1), 16),
                       printf('%.*c', iif(i % 50 = 0, i * 7, i % 40), char(65 + i % 26)) FROM n;
  DELETE FROM t WHERE id % 7 = 0;
  ALTER TABLE t ADD COLUMN later;
  INSERT INTO t VALUES (zeroblob(70000), 9e15, 2.0, 12, 5))";

using Rows = std::vector<std::string>;

Rows write_and_select(const std::string& file, int page_size) {
  sqlite3* database = nullptr;
  sqlite3_open(file.c_str(), &database);
  const std::string sql = "PRAGMA synchronous = OFF; PRAGMA page_size = " + std::to_string(page_size) + ";" +
                          kAwkwardTable + "; SELECT printf('%d %d %s %d', id, number, words, later) FROM t";
  Rows rows;
  const auto keep = [](void* target, int, char** row, char**) {
    static_cast<Rows*>(target)->emplace_back(row[0]);
    return 0;
  };
  CHECK(sqlite3_exec(database, sql.c_str(), keep, &rows, nullptr) == SQLITE_OK);
  sqlite3_close(database);
  return rows;
}

Rows scan(const std::string& file) {
  const LoadOptions options{.jobs = 3};
  Rows rows;
  Database(file, file, options).for_each("t", {"id", "number", text_column("words"), "later"}, [&](Row row) {
    rows.push_back(std::to_string(row[0]) + " " + std::to_string(row[1]) + " " + std::string(row.text(2)) + " " +
                   std::to_string(row[3]));
  });
  return rows;
}

}  // namespace

TEST_CASE("pages decode to the rows that SQLite reads") {
  const Scratch scratch;
  const Rows expected = write_and_select(scratch.path("t.sqlite"), GENERATE(512, 4096, 65536));
  REQUIRE(expected.size() > 1000);
  CHECK((scan(scratch.path("t.sqlite")) == expected));
}

TEST_CASE("a damaged file is read or refused, and nothing worse") {
  const Scratch scratch;
  write_and_select(scratch.path("t.sqlite"), 512);
  const std::string whole = read_file(scratch.path("t.sqlite"));
  std::mt19937 random(6);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string bytes = whole;
    // Half of the blows land on the heads of pages, where the structure is.
    for (int blow = 0; blow <= round % 8; ++blow) {
      bytes[random() % (bytes.size() / 512) * 512 + random() % (round % 2 == 0 ? 24 : 512)] =
          static_cast<char>(random());
    }
    try {
      scan(scratch.write("damaged.sqlite", bytes));
    } catch (const FileError&) {
      ++refused;
    }
  }
  CHECK(refused > 30);
}

}  // namespace gapscope::testing
