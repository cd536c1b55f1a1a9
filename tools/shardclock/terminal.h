// The whole terminal, for as long as this lives.
#pragma once

#include <termios.h>

#include <string>

#include "engine/os/descriptor.h"
#include "engine/time/time.h"

namespace shardclock {

class Terminal {
 public:
  struct Size {
    size_t width = 80;
    size_t height = 24;
  };

  // Whether standard input and output are a terminal that can move its cursor.
  static bool available();

  Terminal();
  Terminal(const Terminal&) = delete;
  ~Terminal() { leave(); }

  static Size size();
  // Waits for at most `length`; less if the screen needs drawing again. False once the user or a signal says to quit.
  bool wait(Nanos length);

 private:
  void enter();
  void leave() const;

  termios saved_{};
  Descriptor signals_;
};

}  // namespace shardclock
