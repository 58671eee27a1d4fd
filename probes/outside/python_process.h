#pragma once

#include "probes/outside/stack_numbers.h"
#include "probes/python/interpreter.h"

namespace gapscope::outside {

// Looks at the Python threads of one process, and records where they stand and what they are called.
class PythonProcess {
 public:
  PythonProcess(uint32_t pid, std::unique_ptr<python::Interpreter> interpreter, rec::Channel& channel, rec::Pen& pen,
                StackNumbers& numbers)
      : pid_(pid), interpreter_(std::move(interpreter)), channel_(channel), pen_(pen), numbers_(numbers) {}

  // Returns whether the interpreter still has threads.
  bool look();
  void finish();

  // Whether it has been looked at for long, and never made sense.
  bool is_unreadable() const;

  // For a process with no probes: records who holds the GIL, and collections.
  void look_at_interpreter();
  // Records whom the threads that stand still are waiting for, where that is a matter of Python's.
  void look_at_locks();

 private:
  struct Thread {
    uint32_t tid = 0;
    uint32_t own_id = 0;  // as its process sees it
    std::vector<uint32_t> lines;
    rec::Look last;  // its `end` is 0 before the first
    bool last_is_written = true;
    int64_t written_at = 0;
    int64_t moved_at = 0;
    int64_t next_naming = 0;
    std::string name;
  };

  // Of the thread with this state; 0 if it is not known.
  uint32_t tid_of(python::Address state) const;
  template <typename Record>
  void extend(Record& stretch, uint32_t tid, int64_t now);
  void list_threads(int64_t now);
  void identify(const python::StackReader& reader, Thread& thread);
  void look_at(python::StackReader& reader, Thread& thread);
  void write_last(Thread& thread);
  void write_name(python::StackReader& reader, Thread& thread);

  uint32_t pid_;
  std::unique_ptr<python::Interpreter> interpreter_;
  rec::Channel& channel_;
  rec::Pen& pen_;
  StackNumbers& numbers_;
  std::map<python::Address, Thread> threads_;
  std::optional<bool> in_container_;
  std::map<uint32_t, uint32_t> outer_tids_;
  rec::GilHold gil_hold_;  // these two have a tid while they go on
  rec::Hold collection_{{}, rec::Hold::Why::kGilCollection, "Python"};
  int64_t next_listing_ = 0;
  uint64_t good_looks_ = 0;
  uint64_t bad_looks_ = 0;
};

}  // namespace gapscope::outside
