// A client's servers taken together: who has a vote, what a minority may do, and what they say of the local clock.
// Local times are those of the corrected clock.
#pragma once

#include <vector>

#include "engine/sync/margin.h"
#include "engine/sync/source.h"
#include "engine/sync/vote.h"

namespace shardclock::sync {

class Sources {
 public:
  // A server that has been silent for `patience` is stale.
  Sources(size_t count, const TrackerOptions& options, Nanos patience);

  // `exchange` is on the local clock.
  Update add(size_t server, const Exchange& exchange, const CorrectedClock& clock);
  // The same on every source.
  void suspend();
  void restart();
  void forget();

  // Whether more than half of them have an estimate.
  bool have_quorum() const;
  // `own` is the client's present bound, which only enough of the servers may contradict.
  std::optional<Agreement> hold_vote(HostTime now, const std::optional<Agreement>& own);
  // What `own` needs to cover every server that may be right, at any pace that the local clock may have.
  Margin margin_for(const Agreement& own, bool disputed, double pace) const;
  // The pace to correct the local clock by, if this server's newest exchange calls for a change.
  std::optional<double> new_pace(size_t server, const Update& update, double pace) const;

  size_t size() const { return sources_.size(); }
  const Tracker& tracker(size_t server) const { return sources_[server].tracker(); }
  const Ballot& ballot(size_t server) const { return ballots_[server]; }

 private:
  bool stale(const Source& source, HostTime now) const { return now > source.newest_limits().local + patience_; }
  size_t electorate() const;
  size_t count_agreed() const;
  bool minority_may_decide(const Agreement& agreement, const Agreement& own) const;
  bool missed_large_step(const Source& source, HostTime now) const;
  void mark_falsetickers(HostTime now);

  std::vector<Source> sources_;
  std::vector<Ballot> ballots_;
  Nanos patience_;
  HostTime last_break_ = kNever;
  std::optional<HostTime> large_step_at_;  // When the first server showed the latest one.
};

}  // namespace shardclock::sync
