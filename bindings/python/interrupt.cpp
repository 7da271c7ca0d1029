// Ctrl-C during a long call. Python's own handler only takes a note, which nothing reads meanwhile.
#include <unistd.h>

#include <csignal>

#include "native.hpp"

namespace carya::python {
namespace {

std::atomic<int> is_interrupted = 0;
struct sigaction pythons{};

void on_interrupt(int signal) {
  is_interrupted = 1;
  pythons.sa_handler(signal);
}

/// Goes before Python's handler while it lives.
class Hook {
 public:
  explicit Hook(const struct sigaction& present) : scope_(is_interrupted) {
    pythons = present;
    is_interrupted = 0;
    struct sigaction own = present;
    own.sa_handler = on_interrupt;
    sigaction(SIGINT, &own, nullptr);
  }
  Hook(const Hook&) = delete;
  Hook& operator=(const Hook&) = delete;
  ~Hook() { sigaction(SIGINT, &pythons, nullptr); }

 private:
  CancelScope scope_;
};

}  // namespace

void interruptibly(const std::function<void()>& work) {
  for (;;) {
    struct sigaction present{};
    sigaction(SIGINT, nullptr, &present);
    const bool is_hookable = gettid() == getpid() && (present.sa_flags & SA_SIGINFO) == 0 &&
                             present.sa_handler != SIG_DFL && present.sa_handler != SIG_IGN &&
                             present.sa_handler != on_interrupt;
    try {
      std::optional<Hook> hook;
      if (is_hookable) hook.emplace(present);
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      const nb::gil_scoped_release released;
      work();
      return;
    } catch (const Cancelled&) {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (!is_hookable) throw;  // To the outer call that has the hook.
    }
  }
}

}  // namespace carya::python
