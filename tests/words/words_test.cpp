#include <catch2/catch.hpp>

#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {

TEST_CASE("durations show three digits in a fitting unit") {
  CHECK(duration_text(0) == "0 ns");
  CHECK(duration_text(5'900) == "5.90 µs");
  CHECK(duration_text(210'921'345) == "211 ms");
  CHECK(duration_text(999'700'000) == "1.00 s");
  CHECK(duration_text(500'020'000, 4) == "500.0 ms");
  CHECK(duration_text(-2 * kMs) == "-2.00 ms");
}

TEST_CASE("durations are read only with a unit") {
  CHECK(parse_duration("1.5s") == 1'500 * kMs);
  CHECK(parse_duration("200 ms") == 200 * kMs);
  CHECK(parse_duration("0") == 0);
  for (const char* bad : {"", "5", "1,5s", "fast", "1e30s", "nans", "3 weeks"}) CHECK_FALSE(parse_duration(bad));
}

TEST_CASE("counts and shares read naturally") {
  CHECK(count_text(1, "gap") == "1 gap");
  CHECK(count_text(20'498, "copy") == "20,498 copies");
  CHECK(percent_text(0.0633) == "6.3%");
  CHECK(percent_text(0.998) == "99.8%");
  CHECK(percent_text(1e-6) == "<0.1%");
}

TEST_CASE("text from a trace cannot steer the terminal") {
  CHECK(printable("a\x1b[2J\r\nb\xc2\x9b") == "a\ufffd[2J\ufffd\ufffdb\ufffd");
  CHECK(printable("größe\xff") == "größe");
}

TEST_CASE("paragraphs break at spaces") {
  const TerminalStyle style{.width = 30};
  CHECK(style.paragraph("one two three four five six seven", 2, 2) == "  one two three four five six\n    seven\n");
}

}  // namespace gapscope
