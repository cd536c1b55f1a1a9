// A veth takes a native XDP program, but its peer drops the replies unless it has GRO on, or a program of its own.
#pragma once

namespace shardclock::xdp {

enum class VethPeer { none, takes_replies, drops_replies, unknown };

// `none` if the interface is not a veth. Kernels before 6.3 do not tell, which gives `unknown`.
VethPeer inspect_veth_peer(int interface_index);

}  // namespace shardclock::xdp
