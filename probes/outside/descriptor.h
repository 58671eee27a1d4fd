#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace gapscope::outside {

// Owns a file descriptor; a negative one stands for a file that could not be opened.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  static Descriptor for_reading(const std::string& path) {
    return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  }

  // An empty file that lives only as long as it is open.
  static Descriptor in_memory() { return Descriptor(memfd_create("recording", MFD_CLOEXEC)); }

  Descriptor duplicate() const { return Descriptor(fcntl(number_, F_DUPFD_CLOEXEC, 0)); }
  std::string path() const { return "/proc/self/fd/" + std::to_string(number_); }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

  // The present content of a small file of /proc or /sys; empty once its subject is gone.
  std::string_view reread(std::span<char> buffer) const {
    const ssize_t size = pread(number_, buffer.data(), buffer.size(), 0);
    return {buffer.data(), size > 0 ? static_cast<size_t>(size) : 0};
  }

 private:
  int number_;
};

// Looking at a job takes descriptors for each of its threads, and for each CPU.
void allow_many_descriptors();

// Both ends of a connection between a process and its child. Throws std::system_error.
std::pair<Descriptor, Descriptor> make_link();

}  // namespace gapscope::outside
