/* Marks a program's own pauses, so that gapscope can name them as the cause of a GPU's gaps. For C and C++.
 *
 *   { gapscope::ScopedPause pause("file_io", "rotate results"); rotate(); }
 *
 *   gapscope_pause_begin("input_wait", "camera"); next_frame(); gapscope_pause_end();
 *
 * `cause` is an id that `gapscope explain` lists. A pause is an NVTX range named "gapscope:CAUSE:LABEL", which Nsight
 * Systems, nvprof and `gapscope record` all record. It ends on the thread where it began, and pauses may nest.
 *
 * Needs NVTX 3's header, which comes with the CUDA Toolkit, and on older Linux -ldl.
 * Define GAPSCOPE_NO_MARKERS to compile them away. */
#ifndef GAPSCOPE_MARKERS_H
#define GAPSCOPE_MARKERS_H

#ifdef GAPSCOPE_NO_MARKERS

static inline void gapscope_pause_begin(const char* cause, const char* label) { (void)cause, (void)label; }
static inline void gapscope_pause_end(void) {} /* NOLINT(modernize-redundant-void-arg): also C */

#else

#include <nvtx3/nvToolsExt.h>
#include <stdio.h> /* NOLINT(modernize-deprecated-headers): also C */

/* A long label is cut. */
static inline void gapscope_pause_begin(const char* cause, const char* label) {
  char name[160];
  snprintf(name, sizeof name, "gapscope:%.30s:%.119s", cause ? cause : "", label ? label : "");
  nvtxRangePushA(name);
}

static inline void gapscope_pause_end(void) { nvtxRangePop(); } /* NOLINT(modernize-redundant-void-arg): also C */

#endif

#ifdef __cplusplus
namespace gapscope { /* NOLINT(modernize-concat-nested-namespaces): also C++11 */

/* Files of one program may differ in GAPSCOPE_NO_MARKERS, so the linker must see two classes. */
#ifdef GAPSCOPE_NO_MARKERS
inline namespace markers_off {
#else
inline namespace markers_on {
#endif

/* From here to the end of the scope. */
class ScopedPause {
 public:
  ScopedPause(const char* cause, const char* label) { gapscope_pause_begin(cause, label); }
  ScopedPause(const ScopedPause&) = delete;
  ScopedPause& operator=(const ScopedPause&) = delete;
  ~ScopedPause() { gapscope_pause_end(); }
};
}
}  // namespace gapscope
#endif

#endif
