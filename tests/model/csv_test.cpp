#include <catch2/catch.hpp>

#include "collectors/support/csv.h"

namespace gapscope::testing {

TEST_CASE("a CSV record keeps the quotes that are text") {
  using Cells = std::vector<std::string>;
  const auto [text, cells, rest] = GENERATE(table<std::string_view, Cells, std::string_view>({
      {"a,\"b,c\",\nnext", {"a", "b,c", ""}, "next"},
      {R"("""hi"" there","",C:\new\)", {"\"hi\" there", "", "C:\\new\\"}, ""},
      {"5\" disk,\"two\nlines\"\n6\" disk", {"5\" disk", "two\nlines"}, "6\" disk"},
  }));
  std::string_view unread = text;
  CHECK(take_csv_record(unread, ',') == cells);
  CHECK(unread == rest);
}

TEST_CASE("a CSV record with a quote that is never closed is refused") {
  std::string_view text = "a,\"b\nc";
  CHECK_FALSE(take_csv_record(text, ','));
}

}  // namespace gapscope::testing
