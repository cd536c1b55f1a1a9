#include "tests/engine/cluster/world.h"

#include <fmt/format.h>

#include <cstring>

namespace shardclock::test {
namespace {

// An address is a machine's number.
uint32_t number_of(const std::string& address) {
  uint32_t number = 0;
  for (const char digit : address) number = number * 10 + (digit - '0');
  return number;
}

// The responder's own tests cover how keys are derived.
Session session_of(const Machine& machine) { return {Signer::member, 1, 0, {}, {machine.key, 0}}; }

}  // namespace

ClockSample Machine::sample() {
  return {
      .host = crystal.at(*now), .wall = WallTime(1'800'000'000 * kSecond + *now + wall_error), .suspended = suspended};
}

BootId Machine::boot() const {
  BootId boot{};
  std::memcpy(boot.data(), &id, sizeof id);
  return boot;
}

Reading Machine::read() const {
  Reading reading{crystal.at(*now), {}, segment.facts, segment.durable_until};
  reading.time = segment.mapping.at(reading.host);
  segment.decay.apply(reading.host, segment.mapping.horizon, reading.facts);
  return reading;
}

World::World(uint64_t seed) : random_(seed) { events_.push({}); }

Machine& World::add() {
  Machine& machine = machines.emplace_back();
  machine.now = &now_;
  machine.address = std::to_string(machines.size() - 1);
  machine.crystal.rate = {between(Rate::from_ppm(-99).scaled, Rate::from_ppm(99).scaled)};
  machine.send_delay = 10 * kMicrosecond;
  reboot(machine);
  return machine;
}

Machine& World::add_follower(const std::vector<std::string>& upstreams) {
  Machine& machine = add();
  machine.follow = upstreams;
  return start(machine);
}

Machine& World::add_member() {
  Machine& machine = add();
  machine.uses_etcd = true;
  return start(machine);
}

Machine& World::start(Machine& machine) {
  crash(machine);
  machine.options.keeper.host = machine.id;
  if (machine.uses_etcd || !machine.follow.empty()) {
    cluster::MemberOptions options{machine.options, machine.follow, "", filter, {random_(), random_()}};
    if (machine.uses_etcd) options.address = machine.address;
    if (machine.uses_etcd && machine.record) options.upstreams = machine.remembered;
    machine.member.emplace(machine.record, machine.segment, machine, options);
    if (machine.uses_etcd) schedule(between(0, 20 * kMillisecond), Step::read, machine);
  } else {
    const Resumption resumed = resume(machine.record, machine.segment, machine, machine.options.resume, random_() | 1);
    machine.keeper.emplace(resumed.publication, machine.options.keeper);
    machine.record = Record::of(machine.keeper->turn(machine.sample(), {}), machine.boot(), machine.sample().host);
  }
  turn(machine);
  return machine;
}

void World::crash(Machine& machine) {
  ++machine.life;
  machine.member.reset();
  machine.keeper.reset();
  machine.paused_until = 0;
  machine.lease = 0;
}

void World::lose_run_directory(Machine& machine) {
  crash(machine);
  check(machine);
  machine.segment = {};
}

void World::reboot(Machine& machine) {
  lose_run_directory(machine);
  machine.highest = machine.mark;
  machine.crystal.origin = between(kSecond, 100 * kSecond) - now_;
  machine.suspended = 0;
  machine.id = static_cast<uint32_t>(between(1, UINT32_MAX));
}

void World::rejoin(Machine& machine) {
  crash(machine);
  machine.record.reset();
  machine.segment = without_timeline(machine.segment);
  machine.highest = machine.mark = ShardTime(-1);
}

void World::run(Nanos length) {
  const Nanos end = now_ + length;
  while (events_.top().at <= end) {
    const Event event = events_.top();
    events_.pop();
    now_ = event.at;
    dispatch(event);
  }
  now_ = end;
}

bool World::run_until(const std::function<bool()>& condition, Nanos limit) {
  for (const Nanos end = now_ + limit; now_ < end && !condition();) run(Keeper::kPeriod);
  return condition();
}

Machine* World::root() {
  const auto leads = [](const Machine& machine) {
    return machine.keeper || (machine.member && machine.segment.facts.root == machine.id);
  };
  const auto root = std::find_if(machines.begin(), machines.end(), leads);
  if (root == machines.end()) return nullptr;
  const auto follows = [&](const Machine& machine) {
    const ClockFacts facts = machine.read().facts;
    return !machine.running() || (facts.state == State::synced && rank_of(facts) == rank_of(root->segment.facts));
  };
  return std::all_of(machines.begin(), machines.end(), follows) ? &*root : nullptr;
}

Nanos World::true_error(const Machine& machine) const {
  const Reading reading = machine.read();
  return reading.time - authority_time(reading.facts);
}

void World::schedule(Nanos delay, Step step, const Machine& machine) {
  events_.push({now_ + delay, ++order_, step, number_of(machine.address), machine.life});
}

void World::transmit(const Machine& from, uint32_t to, Step step, const cluster::Packet& packet) {
  if (to >= machines.size() || from.mute || from.side != machines[to].side || chance(loss)) return;
  const Nanos at = now_ + from.send_delay + between(0, chance(0.02) ? 100 * jitter : jitter);
  events_.push({at, ++order_, step, to, machines[to].life, number_of(from.address), at, packet});
}

void World::dispatch(Event event) {
  if (event.step == Step::sweep) {
    etcd.expire_leases(now_);
    for (Machine& machine : machines) check(machine);
    return events_.push({now_ + 500 * kMillisecond, ++order_});
  }
  Machine& machine = machines[event.machine];
  if (event.life != machine.life || !machine.running()) return;
  if (machine.paused_until > now_) {
    event.at = machine.paused_until;
    return events_.push(event);
  }
  switch (event.step) {
    case Step::turn: return turn(machine);
    case Step::publish: return publish(machine);
    case Step::request: return answer(machine, event);
    case Step::reply: return machine.member->follower().receive(event.packet, machine.crystal.at(event.arrived));
    case Step::write:
      if (machine.disk_full) return machine.member->helm().stored(false);
      machine.record = decode_record(encode_record(machine.writing));
      if (machine.member->helm().serving()) machine.remembered = machine.member->upstream_addresses();
      return schedule(between(0, disk_time), Step::written, machine);
    case Step::written: return machine.member->helm().stored(true);
    default: return talk_to_etcd(machine, event.step);
  }
}

void World::turn(Machine& machine) {
  const ClockSample sample = machine.sample();
  machine.unpublished =
      machine.member ? machine.member->turn(sample) : machine.keeper->turn(sample, machine.record->mark);
  // Now and then the daemon is preempted between making a publication and storing it.
  if (!chance(loss / 50)) return publish(machine);
  machine.paused_until = now_ + between(0, 700 * kMillisecond);
  events_.push({now_, 0, Step::publish, number_of(machine.address), machine.life});
}

void World::publish(Machine& machine) {
  check(machine);
  machine.segment = machine.unpublished;
  if (!machine.segment.plausible()) throw std::logic_error("readers would refuse a publication");
  note_authority(machine);
  check(machine);
  schedule(Keeper::kPeriod + between(0, kMillisecond), Step::turn, machine);

  const HostTime now = machine.crystal.at(now_);
  if (machine.keeper) {
    const bool due = machine.segment.mapping.at(now) - machine.record->written > Record::kPeriod;
    if (due && !machine.disk_full) machine.record = Record::of(machine.segment, machine.boot(), now);
    return;
  }
  machine.member->follower().poll(now, session_of(machine), [&](const std::string& to, const cluster::Packet& packet) {
    transmit(machine, number_of(to), Step::request, packet);
    return now;
  });
  if (const std::optional<Record> record = machine.member->helm().take_record()) {
    machine.writing = *record;
    schedule(between(0, disk_time), Step::write, machine);
  }
}

void World::answer(Machine& machine, const Event& request) {
  ++machine.requests;
  const bool is_signed = native::Header{load<uint64_t>(request.packet.data())}.signer() != Signer::nobody;
  if (is_signed && machines[request.sender].key != machine.key) return;
  check(machine);
  const Reading reading = machine.read();
  native::Reply reply{load<uint64_t>(request.packet.data() + native::kNonceAt), reading.time, reading.time,
                      reading.facts};
  if (machine.lie) machine.lie(reply);
  cluster::Packet packet;
  native::write_reply(packet.data(), reply.nonce, reply.t2, reply.t3, reply.facts,
                      is_signed ? session_of(machine) : Session{});
  transmit(machine, request.sender, Step::reply, packet);
}

// The round of Membership::hold_round, with a delay, and a chance to fail, between any two of its parts.
void World::talk_to_etcd(Machine& machine, Step step) {
  cluster::Member& member = *machine.member;
  const cluster::Peer self{machine.id, machine.address};
  const auto then = [&](Step next) { schedule(between(kMillisecond, kMillisecond + 100 * jitter), next, machine); };
  if (!etcd.up || machine.cut_from_etcd || machine.side != 0 || chance(loss / 4)) {
    member.etcd_failed("no answer");
    return schedule(member.round_period() + (chance(0.5) ? kSecond : 0), Step::read, machine);
  }
  switch (step) {
    case Step::read:
      machine.view = etcd.read(machine.id, machine.lease, member.wants_members(machine.crystal.at(now_)), now_);
      return then(Step::consider);
    case Step::consider:
      machine.proposal = member.consider(machine.view, machine.sample());
      return then(machine.proposal.writes() ? Step::commit : Step::list);
    case Step::commit:
      return then(etcd.commit(self, machine.lease, machine.view, machine.proposal) ? Step::won : Step::list);
    case Step::won: member.committed(machine.proposal); return then(Step::list);
    default:
      if (machine.proposal.listing != machine.view.listing) etcd.list(self, machine.lease, machine.proposal.listing);
      return schedule(member.round_period(), Step::read, machine);
  }
}

void World::note_authority(const Machine& machine) {
  const ClockFacts& facts = machine.segment.facts;
  if (facts.state == State::unsynced || facts.root != machine.id || facts.hops != 0) return;
  Line line = machine.segment.mapping.lines[Mapping::kPending];
  if (machine.member) {
    const sync::Estimate& exact = machine.member->helm().reference().estimate;
    line = {exact.local, exact.time, exact.rate};
  }
  // The first line stands for the whole term, so a root that changed it would fail its own check.
  authorities_.try_emplace(rank_of(facts), Authority{machine.crystal, line});
}

ShardTime World::authority_time(const ClockFacts& facts) const {
  const Authority& authority = authorities_.at(rank_of(facts));
  return authority.line.at(authority.crystal.at(now_));
}

void World::check(Machine& machine) {
  const Reading reading = machine.read();
  if (!reading.has_time()) return;
  const auto fail = [&](const char* promise, Nanos by) {
    throw std::logic_error(fmt::format("at {} ms, host {} ({}, term {}) {} by {} ns", now_ / kMillisecond,
                                       machine.address, name(reading.facts.state), reading.facts.term, promise, by));
  };
  if (reading.time < machine.highest) fail("went back", machine.highest - reading.time);
  machine.highest = reading.time;
  machine.mark = std::max(machine.mark, reading.durable_until + 1);
  if (!machine.checked) return;
  if (timeline_ == 0) timeline_ = reading.facts.timeline;
  if (reading.facts.timeline != timeline_) fail("is on a second timeline", 0);
  const Nanos excess = std::abs(reading.time - authority_time(reading.facts)) - reading.facts.error;
  if (excess > 0) fail("misses its root's time", excess);
}

}  // namespace shardclock::test
