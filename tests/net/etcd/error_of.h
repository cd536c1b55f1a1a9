#pragma once

#include "net/etcd/client.h"

namespace shardclock::test {

// The message of the etcd::Error that `call` throws; empty if it throws none.
template <class Call>
std::string error_of(const Call& call) {
  try {
    call();
    return "";
  } catch (const etcd::Error& error) {
    return error.what();
  }
}

}  // namespace shardclock::test
