// Why a driver refuses native XDP, and what the operator can change. A refusal is only an error number, and the same
// number can mean that the driver has no XDP or that one setting is in its way.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "net/xdp/advice.h"
#include "net/xdp/card.h"

namespace shardclock::xdp {

// What is known to keep native XDP from this device, without trying. `cards` is read_cards() of it.
std::vector<Advice> foresee_generic_mode(const HostNetwork& host, int index, std::span<const Card> cards);

// The same, once native XDP has been refused with these words. It is never empty.
std::vector<Advice> explain_refusal(const HostNetwork& host, int index, std::span<const Card> cards,
                                    const std::string& words);

// Something, if a driver is known to take its link down and up when a program is attached or detached.
std::optional<Advice> foresee_link_reset(std::span<const Card> cards);

}  // namespace shardclock::xdp
