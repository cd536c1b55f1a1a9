// The two ways to move datagrams. Each is made and run on its reactor's pinned thread.
#pragma once

#include <memory>

#include "net/reactor/packet_path.h"
#include "net/reactor/warm_up.h"
#include "net/socket/thread.h"

namespace shardclock {

class BackEnd : public Sender {
 public:
  // Serves until the signal that it was made with is raised, and then what is left in the sockets.
  virtual void run(PacketPath& path) = 0;

  void send(const Listener& listener, std::span<mmsghdr> replies) final;
  WallTime send_stamped(const Listener& listener, mmsghdr& reply) final;
  void warm_up(const Listener& listener, const msghdr& reply) final { warm_up_.run(listener, reply); }

 protected:
  virtual void send_batch(const Listener& listener, std::span<mmsghdr> replies) = 0;

  // Enough to empty a full socket. The limit is for one that could not be closed to new datagrams.
  static constexpr int kMostLastTurns = 2000;

 private:
  WarmUp warm_up_;
};

// Throws SystemError, with the cause and the remedy, where io_uring is blocked or too old.
std::unique_ptr<BackEnd> make_uring_back_end(std::span<const Listener> listeners, const StopSignal& stop);
std::unique_ptr<BackEnd> make_mmsg_back_end(std::span<const Listener> listeners, const StopSignal& stop);

}  // namespace shardclock
