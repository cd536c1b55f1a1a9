shardclock_module(cluster LINK shardclock_etcd shardclock_member shardclock_run_dir shardclock_socket
                               nlohmann_json::nlohmann_json spdlog::spdlog)
