// From C++ exceptions to Python's.
#pragma once

#include "engine/sdk/python/native/convert.h"

namespace shardclock::python {

void set_error(const Object& exception);
void set_error(const std::exception& error);
// Raises the exception for an error, in words that say more than the library's.
[[noreturn]] void fail(const game_error& error, const std::string& message);

// Runs the body of a call from Python, into which no C++ exception may pass. An empty result means that the body has
// set an exception.
template <class Body>
PyObject* guarded(const Body& body) {
  try {
    return body().release();
  } catch (const PythonError&) {
    return nullptr;
  } catch (const std::exception& error) {
    set_error(error);
    return nullptr;
  }
}

// The SDK gives nothing while the host is unsynced, where Python raises.
template <class Value>
Value if_synced(const std::optional<Value>& value) {
  if (!value) throw game_error(SHARDCLOCK_GAME_UNSYNCED);
  return *value;
}

// Whether a result is SHARDCLOCK_GAME_OK. It throws for any other but `expected`.
inline bool succeeded(int32_t result, shardclock_game_error expected) {
  if (result != expected) game_error::check(result);
  return result == SHARDCLOCK_GAME_OK;
}

[[noreturn]] inline void fail_on_token_key() {
  fail(PyExc_ValueError, "that is not a token key; `shardclock token --token-key` prints one");
}

}  // namespace shardclock::python
