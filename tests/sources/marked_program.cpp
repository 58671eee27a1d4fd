#include <gapscope/markers.h>

int main() {
  const gapscope::ScopedPause pause("file_io", "rotate results");
  gapscope_pause_begin("input_wait", "camera");
  gapscope_pause_end();
}
