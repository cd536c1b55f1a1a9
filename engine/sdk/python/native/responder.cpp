#include <shardclock/responder.h>

#include "engine/sdk/python/native/clocks.h"
#include "engine/sdk/python/native/module.h"

namespace shardclock::python {
namespace {

using Responder = Closable<shardclock_responder>;

constinit Imported refused_error("shardclock._errors", "refused_error");

Object open_responder(const Reader& source, const char* token_key) {
  shardclock_responder* handle = shardclock_responder_open(source.open()->handle(), token_key);
  if (handle == nullptr && errno == EINVAL) fail_on_token_key();
  if (handle == nullptr) throw std::bad_alloc();
  return box<Responder>(std::shared_ptr<shardclock_responder>(handle, shardclock_responder_close), "responder");
}

Object respond(const Responder& self, const Buffer& request, int64_t arrived_ns) {
  std::array<uint8_t, SHARDCLOCK_PACKET_SIZE> reply{};
  uint64_t session_id = 0;
  const int32_t refusal =
      shardclock_respond(self.open().get(), request.data(), request.size(), arrived_ns, reply.data(), &session_id);
  if (refusal == SHARDCLOCK_ANSWERED) return tuple_of(reply, session_id);
  // Anyone can send junk, so refusing it does without a C++ exception, which takes microseconds.
  set_error(call(refused_error, refusal));
  return {};
}

}  // namespace

void add_responder(const Object& module) {
  static Class<Responder> type(
      "shardclock.Responder",
      "Answers clients' requests: with a token key those that have a session, and without one those that have none.");
  type.constructor("Responder(reader, token_key=None)", [](const Object& source, std::optional<Text> token_key) {
    return open_responder(unbox<Reader>(source, "a Reader"), token_key ? token_key->characters : nullptr);
  });
  type.method("add_key(token_key)", "Accepts the sessions of one more token key, for a rotation.",
              [](Responder& self, Text token_key) {
                if (shardclock_responder_add_key(self.open().get(), token_key.characters) == 0) return;
                if (errno == EINVAL) fail_on_token_key();
                fail(PyExc_ValueError, "a responder holds four keys at most; open a new one to retire some");
              });
  type.method("arrival(kernel_stamp_ns)", "The shard time at which a packet arrived, from its kernel stamp.",
              [](Responder& self, int64_t kernel_stamp_ns) {
                return if_synced(to_shard_time(shardclock_responder_arrival(self.open().get(), kernel_stamp_ns)));
              });
  type.method("respond(request, arrived_ns=None)",
              "Returns the reply, to be sent at once, and the session's id, which is 0 without a token key.",
              [](Responder& self, const Buffer& request, std::optional<int64_t> arrived_ns) {
                return respond(self, request, arrived_ns.value_or(SHARDCLOCK_NO_TIME));
              });
  type.context_manager();
  type.add_to(module);
}

}  // namespace shardclock::python
