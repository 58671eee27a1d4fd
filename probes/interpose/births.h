#pragma once

namespace gapscope::interpose {

// In a forked child: its parent's threads are not there to finish what they began.
void forget_births();

}  // namespace gapscope::interpose
