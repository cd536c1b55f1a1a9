#include "net/cluster/membership.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <sstream>

#include "engine/os/random.h"

namespace shardclock::cluster {
namespace {

// The members last known, a line each, so that a host can find its cluster while etcd is down.
constexpr const char* kMembersName = "members";
constexpr Nanos kLookUpPeriod = 5 * kSecond;

std::vector<std::string> remembered_members(Disk& disk) {
  std::istringstream lines(disk.read(kMembersName).value_or(""));
  return {std::istream_iterator<std::string>(lines), {}};
}

Address parse(const std::string& name) { return Address::parse(name, native::kDefaultPort); }

std::string advertised(const ClusterSettings& settings, const Address& listening) {
  const Address address = settings.advertise.empty() ? listening : parse(settings.advertise);
  if (address.is_wildcard() || address.port() == 0) {
    throw std::invalid_argument(
        fmt::format("other members cannot reach this one at {}; give --advertise HOST:PORT", address.text()));
  }
  return settings.advertise.empty() ? address.text() : settings.advertise;
}

// Two names for one server would give it two votes.
std::map<std::string, Address> look_up_upstreams(const std::vector<std::string>& names) {
  if (names.size() > kMaxUpstreams) {
    throw std::invalid_argument(fmt::format("--follow can name at most {} servers", kMaxUpstreams));
  }
  std::map<std::string, Address> addresses;
  std::map<std::string, std::string> names_by_address;
  for (const std::string& name : names) {
    try {
      addresses[name] = parse(name);
    } catch (const UnknownHost&) {
      continue;  // The other upstreams may be enough, and this one is looked up again later.
    }
    const auto [first, fresh] = names_by_address.emplace(addresses[name].text(), name);
    if (!fresh) throw std::invalid_argument(fmt::format("--follow {} and {} are one server", first->second, name));
  }
  return addresses;
}

}  // namespace

Membership::Membership(const ClusterSettings& settings, const HelmOptions& options, const Publication& live,
                       const Host& host)
    : host_(host), reader_(host.segment.clock), policy_(host.policy), addresses_(look_up_upstreams(settings.follow)) {
  const std::optional<Record> record = load_record(host_.disk);
  MemberOptions member{.helm = options, .upstreams = settings.follow, .seed = {random_word(), random_word()}};
  if (!settings.etcd.empty()) {
    member.address = advertised(settings, host_.listening);
    if (record) member.upstreams = remembered_members(host_.disk);
    registry_.emplace(settings, Peer{options.keeper.host, member.address});
  }
  member_.emplace(record, live, clock_, member);
  turn();
  spdlog::info("host {:08x} {}", options.keeper.host,
               registry_ ? fmt::format("joins {} in etcd as {}", settings.etcd_prefix, member.address)
                         : fmt::format("follows {}", fmt::join(settings.follow, " ")));

  keeper_thread_.emplace("keeper", [this](const StopSignal& stop) { keep_time(stop); });
  record_thread_.emplace("record", [this](const StopSignal& stop) { keep_record(stop); });
  house_thread_.emplace("names", [this](const StopSignal& stop) { keep_house(stop); });
  if (registry_) etcd_thread_.emplace("etcd", [this](const StopSignal& stop) { keep_place(stop); });
}

void Membership::keep_time(const StopSignal& stop) {
  // A bound widens with the age of its reply, so requests leave just in time for the next turn.
  constexpr Nanos kPollLead = 2 * kMillisecond;
  while (!stop.raised()) {
    poll();
    receive_for(kPollLead, stop);
    turn();
    receive_for(Keeper::kPeriod - kPollLead, stop);
  }
}

void Membership::poll() {
  const Session session = policy_.refresh().keys.keys[0].issuer(Signer::member).mint(session_id_, Session::kSequenced);
  const std::lock_guard lock(mutex_);
  const HostTime now = reader_.host().now();
  member_->follower().poll(now, session, [&](const std::string& name, const Packet& packet) {
    const auto found = addresses_.find(name);
    return found == addresses_.end() ? now : socket_.send(found->second, packet);
  });
}

void Membership::receive_for(Nanos length, const StopSignal& stop) {
  const HostTime start = reader_.host().now();
  for (HostTime now = start; now >= start && now - start < length && !stop.raised(); now = reader_.host().now()) {
    socket_.wait(start + length, stop);
    if (const std::optional<PollSocket::Arrival> arrival = socket_.receive()) {
      const std::lock_guard lock(mutex_);
      member_->follower().receive(arrival->packet, arrival->at);
    }
  }
}

void Membership::turn() {
  const std::lock_guard lock(mutex_);
  const ClockSample now = clock_.sample();
  const Publication& next = member_->turn(now);
  host_.before_publishing(next);
  host_.segment.clock.store(next);
  host_.counters.keeper.store(member_->helm().events());
  host_.counters.cluster.store(member_->status(now.host));
  turned_.notify_one();
}

void Membership::keep_record(const StopSignal& stop) {
  RecordWriter writer(host_.disk, host_.counters.record_failures);
  std::unique_lock lock(mutex_);
  // The keeper's thread outlives this one, so there is always another turn to wake it.
  for (; !stop.raised(); turned_.wait(lock)) {
    const std::optional<Record> record = member_->helm().take_record();
    if (!record) continue;
    lock.unlock();
    const bool durable = writer.write(*record);
    lock.lock();
    member_->helm().stored(durable);
  }
}

void Membership::keep_place(const StopSignal& stop) {
  registry_->give_up_on(stop);
  for (Nanos pause = 0; !stop.wait(pause);) {
    std::optional<std::string> failure;
    try {
      hold_round();
    } catch (const EtcdError& error) {
      failure = error.what();
    }
    const std::lock_guard lock(mutex_);
    if (failure && !stop.raised()) member_->etcd_failed(*failure);
    pause = member_->round_period();
  }
}

void Membership::hold_round() {
  const auto locked = [&](auto&& step) {
    const std::lock_guard lock(mutex_);
    return step();
  };
  const View view = registry_->read(locked([&] { return member_->wants_members(reader_.host().now()); }));
  const Proposal proposal = locked([&] { return member_->consider(view, clock_.sample()); });
  if (proposal.writes() && registry_->commit(view, proposal)) locked([&] { member_->committed(proposal); });
  if (proposal.listing != view.listing) registry_->list(proposal.listing);
}

void Membership::keep_house(const StopSignal& stop) {
  Journal journal;
  KeeperEvents events;
  std::vector<std::string> looked_up, remembered;
  HostTime looked_up_at;
  do {
    std::unique_lock lock(mutex_);
    const Reading now = reader_.read();
    const Status status = member_->status(now.host);
    const KeeperEvents new_events = member_->helm().events();
    const std::vector<std::string> names = member_->upstream_addresses();
    lock.unlock();

    journal.note(status, now);
    log_new_events(std::exchange(events, new_events), new_events);
    if (names != looked_up || std::abs(now.host - looked_up_at) > kLookUpPeriod) {
      look_up(looked_up = names);
      looked_up_at = now.host;
    }
    if (registry_ && now.has_time() && names != remembered) remember(remembered = names);
  } while (!stop.wait(2 * Keeper::kPeriod));
}

// A name that cannot be looked up keeps its last address. If it has none, its upstream is silent.
void Membership::look_up(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    try {
      const Address address = parse(name);
      const std::lock_guard lock(mutex_);
      addresses_[name] = address;
      unknown_names_.erase(name);
    } catch (const std::invalid_argument& fault) {
      if (unknown_names_.insert(name).second) spdlog::warn("upstream {}: {}", name, fault.what());
    }
  }
  const auto gone = [&](const std::string& name) { return std::count(names.begin(), names.end(), name) == 0; };
  std::erase_if(unknown_names_, gone);
  const std::lock_guard lock(mutex_);
  std::erase_if(addresses_, [&](const auto& entry) { return gone(entry.first); });
}

void Membership::remember(const std::vector<std::string>& names) {
  try {
    host_.disk.replace(kMembersName, fmt::format("{}\n", fmt::join(names, "\n")));
  } catch (const SystemError& error) {
    spdlog::warn("after a restart this host will need etcd to find its cluster: {}", error.what());
  }
}

}  // namespace shardclock::cluster
