#include "engine/cluster/member.h"

#include <fmt/format.h>

#include "engine/text/units.h"

namespace shardclock::cluster {
namespace {

using Origin = Resumption::Origin;

// What each random number of a daemon's is for.
enum Draw : uint64_t { kTimelineDraw = 1, kDaemonDraw, kMemberDraw };

FollowerOptions follower_options(const MemberOptions& options) {
  return {.host = options.keeper.host,
          .elected = options.elected,
          .tick_rate = options.keeper.tick_rate,
          .tracker = {.max_drift = options.keeper.max_drift},
          .seed = options.seed};
}

[[noreturn]] void refuse_second_authority(uint64_t timeline) {
  throw std::runtime_error(fmt::format(
      "this host was a member of a cluster on timeline {}, and alone it would be a second authority; start it with "
      "its --follow or --etcd, or if it is to be the root from now on, run `shardclock promote`",
      format_timeline(timeline)));
}

// Authority is never taken by accident, and nothing turns production into staging.
void check_may_serve_alone(const StoredFiles& files, const Resumption& resumed, bool staging) {
  const uint64_t timeline = resumed.publication.facts.timeline;
  check_is_no_member(files);
  if (resumed.as_member && !files.record) refuse_second_authority(timeline);
  if (staging && timeline != 0 && !(files.shared.timeline == timeline && files.shared.staging)) {
    throw std::runtime_error(fmt::format(
        "timeline {} was not made with --staging; leave the option out, or copy it with `shardclock fork --staging`",
        format_timeline(timeline)));
  }
}

// The run directory knows how far each named clock has been read. Without it, they stay above all that they can have.
std::vector<Stamp> floors_to_keep(const StoredFiles& files) {
  if (!files.record || files.host.timeline != files.record->timeline) return {};
  std::vector<Stamp> floors = files.host.clock_floors;
  // The floors for a change are stored just after the change itself.
  SharedState shared = files.shared;
  skip_outages(shared, files.host.notice.outages);
  for (const NamedClock& named : shared.clocks.all()) {
    const Stamp reached{named.clock.id(), named.clock.at(files.record->mark).value.ns};
    const auto stored = std::ranges::find(floors, reached.id, &Stamp::id);
    if (stored == floors.end()) {
      floors.push_back(reached);
    } else {
      stored->ns = std::max(stored->ns, reached.ns);
    }
  }
  return floors;
}

}  // namespace

void check_is_no_member(const StoredFiles& files) {
  const std::optional<Record>& record = files.record;
  if (!record || !record->is_members()) return;
  const bool promoted = files.host.timeline == record->timeline && files.host.promoted == record->written;
  if (!promoted) refuse_second_authority(record->timeline);
}

Member::Member(const StoredFiles& files, const Publication& live, Clock& clock, const MemberOptions& options)
    : options_(options),
      resumption_(resume(files.record, live, clock, options.keeper.tick_rate)),
      keeper_(files.record, resumption_, clock, options.keeper),
      follower_(follower_options(options), clock.sample().host),
      election_(options.keeper.host, options.keeper.tick_rate),
      contacts_(options.keeper.host, siphash(options.seed, kDaemonDraw)),
      host_(files.host),
      replica_(files.shared),
      files_(files.host),
      game_(floors_to_keep(files), resumption_.origin == Origin::segment),
      now_(clock.sample()),
      started_at_(now_.host),
      founding_{.allowed = !options.elected, .staging = options.staging} {
  if (options.keeper.alone) check_may_serve_alone(files, resumption_, options.staging);
  adopt_timeline(keeper_.timeline());
  // With nothing owed and nothing confirmed, the last reading is the best, and the record's is the last.
  if (DowntimeAccount& account = host_.notice.downtime; files.record && !account.open && !account.settled.confirmed) {
    account.settled.ns = files.record->utc_offset();
  }
  // The whole shard may have been down. If it gets the time, and then the seat, before it hears so, no debt is lost.
  if (resumption_.origin == Origin::reboot && !options.keeper.alone) host_.notice.downtime.open = true;
  set_upstreams(options.upstreams, now_.host);
  if (options.keeper.alone) {
    take_office_at_start(now_);
  } else if (options.elected && keeper_.leading() && keeper_.reference().facts.root == options.keeper.host) {
    // A root that restarts is the root still, with or without etcd.
    take_office({keeper_.reference().facts}, now_.host);
  } else {
    keeper_.lose_touch();
  }
  // Its line may be a little off the one that followers last heard, so they should measure it afresh.
  if (office_ && resumption_.origin == Origin::record) ++host_.notice.announced;
}

void Member::take_office_at_start(const ClockSample& now) {
  const ClockFacts& stored = keeper_.publication().facts;
  Term term{{.timeline = stored.timeline, .tick_rate = stored.tick_rate, .root = options_.keeper.host}};
  if (resumption_.origin == Origin::nothing) {
    term.facts.timeline = new_timeline_id(siphash(options_.seed, kTimelineDraw), keeper_.boot());
    term.facts.tick_rate = options_.keeper.tick_rate.value_or(TickRate{});
    keeper_.set_created(within_range(now.wall));
  } else if (resumption_.origin == Origin::reboot) {
    term.resumed = keeper_.record();
  }
  take_office(term, now.host);
}

void Member::take_office(Term term, HostTime now) {
  leave_office();
  adopt_timeline(term.facts.timeline);
  term.daemon_started = started_at_;
  term.self = {options_.name, host_.member};
  office_.emplace(Root(term, keeper_, host_.notice, options_.downtime, options_.keeper.max_step, now), host_.notice,
                  replica_, host_.ballot, now);
  cold_starts_ += term.resumed ? 1 : 0;
  source_.clear();
  far_since_.reset();
}

void Member::leave_office() {
  if (!office_) return;
  // A step that was announced and never taken would count against the next root's.
  host_.notice.announced -= office_->root().unpublished();
  counted_ += office_->root().counted();
  source_owed_ = office_->root().owed();
  source_confirmed_ = office_->root().utc_confirmed();
  office_.reset();
}

// The other files may be those of a timeline that the host has given up, or there may be none, as in release 0.1.0.
void Member::adopt_timeline(uint64_t timeline) {
  if (timeline == 0) return;
  if (host_.timeline != timeline)
    host_ = HostState::first(timeline, siphash(options_.seed, kMemberDraw), keeper_.record());
  if (replica_.state().exists() && replica_.state().timeline != timeline) replica_ = Replica({});
}

void Member::set_keys(const KeyRing& keys) {
  contacts_.set_keys(keys);
  keys_ = fingerprints(keys);
}

void Member::set_upstreams(const std::vector<std::string>& addresses, HostTime now) {
  follower_.set_upstreams(addresses, now);
  contacts_.set_upstreams(addresses);
}

const Publication& Member::turn(const ClockSample& now) {
  now_ = now;
  if (keeper_.observe(now)) {
    follower_.forget(now.host);
    contacts_.forget();
    far_since_.reset();
  }
  contacts_.expire(now.host);
  follow(now.host);
  if (options_.elected) office_ ? hand_over(now.host) : hear_of_heir(now.host);
  if (office_ && !stopping()) office_->turn(now, contacts_, commands_, founding_, [this] { return report(); });
  keeper_.set_advanced(host_.notice.advanced || replica_.state().advance.total > 0);
  keeper_.set_idle_hops(follower_.idle_hops());

  const Publication& publication = keeper_.turn(now);
  if (office_) office_->observe_utc(publication, now.host);
  // An announced step stays allowed until it has been taken.
  if (source_announced_ && keeper_.serving() && keeper_.offset(now.host) <= Keeper::kMaxLead) {
    host_.notice.announced = *source_announced_;
  }
  const bool key_is_proven =
      office_ ? options_.keeper.alone || contacts_.audience() > 0 || host_.keys.empty() : source_announced_.has_value();
  if (key_is_proven && host_.keys != keys_) host_.keys = keys_;
  if (keeper_.serving()) host_.promoted.reset();
  game_.update(host_.timeline == keeper_.timeline() ? host_.timeline : 0, replica_, host_.notice.outages,
               utc_confirmed(), now.host);
  return publication;
}

void Member::before_clock(GameSegment& segment, const std::function<Reading()>& read_clock) const {
  game_.before_clock(segment, read_clock);
}

void Member::after_clock(GameSegment& segment, const std::function<Reading()>& read_clock) {
  const std::optional<Record>& newest = keeper_.records().newest();
  game_.after_clock(segment, read_clock, newest ? newest->mark : ShardTime(0));
}

std::optional<Write> Member::take_write() {
  if (game_.floors() && keeper_.serving() && host_.clock_floors != *game_.floors())
    host_.clock_floors = *game_.floors();
  return files_.take(host_, replica_, keeper_.records(), now_.host);
}

Nanos Member::owed() const { return office_ ? office_->root().owed() : source_owed_; }

bool Member::utc_confirmed() const {
  return keeper_.serving() && (office_ ? office_->root().utc_confirmed() : source_confirmed_);
}

std::vector<std::string> Member::upstream_addresses() const {
  std::vector<std::string> addresses;
  for (const Upstream& upstream : follower_.upstreams()) addresses.push_back(upstream.address());
  return addresses;
}

Status Member::status(HostTime now) const {
  const KeeperEvents& events = keeper_.events();
  const bool confirming = office_ && !office_->root().started() && !keeper_.serving();
  Status status{.host = options_.keeper.host,
                .role = options_.keeper.alone ? Role::lone
                        : office_             ? Role::root
                                              : Role::follower,
                .hold = confirming ? Hold::confirming : keeper_.hold(),
                .etcd = options_.elected ? election_.state() : EtcdState::unused,
                .offset = keeper_.offset(now),
                .steps = events.steps,
                .stepped = events.stepped,
                .root_changes = events.root_changes,
                .owed = owed(),
                .counted = counted_ + (office_ ? office_->root().counted() : 0),
                .cold_starts = cold_starts_,
                .raw_clock_error = keeper_.frequency().beyond_limit(),
                .members = static_cast<uint32_t>(replica_.state().members.size()),
                .utc_confirmed = utc_confirmed(),
                .staging = replica_.state().staging,
                .etcd_detail = decltype(status.etcd_detail)::of(election_.detail())};
  const Publication& publication = keeper_.publication();
  const auto own = publication.facts.timeline != 0 ? std::optional(publication.mapping.at(now)) : std::nullopt;
  for (const Upstream& upstream : follower_.upstreams()) {
    status.slots[status.upstream_count++] = upstream.status(now, own);
  }
  return status;
}

}  // namespace shardclock::cluster
