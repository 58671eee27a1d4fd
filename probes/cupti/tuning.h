#pragma once

#include <vector>

#include "probes/cupti/library.h"

namespace gapscope::cupti {

// CUPTI's attributes as they suit us. Its defaults make gaps, since the program's threads then wait while it clears
// and copies buffers.
class Tuning {
 public:
  // Before the first context is made. An attribute that this CUPTI refuses stays as it is.
  void apply(const Library& library);

  // Puts back what apply() found, for the next client.
  void undo(const Library& library);

 private:
  struct Attribute {
    CUpti_ActivityAttribute which;
    size_t size;
    size_t value;  // CUPTI reads and writes its low `size` bytes
  };

  std::vector<Attribute> found_;
};

}  // namespace gapscope::cupti
