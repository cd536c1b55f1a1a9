shardclock_module(cluster LINK shardclock_member shardclock_shm shardclock_socket Boost::headers
                               nlohmann_json::nlohmann_json PkgConfig::libcurl spdlog::spdlog)
