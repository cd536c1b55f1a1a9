# Scrapes the shardclock on this host. The rules expect a job for each shard, with a name that starts with shardclock.
global:
  scrape_interval: 5s
  evaluation_interval: 5s
rule_files:
  - alerts.yml
scrape_configs:
  - job_name: shardclock
    static_configs:
      - targets: ["127.0.0.1:12301"]
