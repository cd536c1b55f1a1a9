shardclock_module(etcd LINK shardclock_socket Boost::headers nlohmann_json::nlohmann_json PkgConfig::libcurl)
