# From the top of the checkout: docker build -f tools/deploy/container/Dockerfile -t shardclock .
FROM debian:12 AS build
COPY . /src
RUN /src/tools/deploy/debs

FROM debian:12-slim
COPY --from=build /src/build/release/packages/shardclock_*.deb /tmp/
# A fixed id, so that the volumes of one image still belong to the next.
RUN groupadd --system --gid 12300 shardclock \
 && useradd --system --uid 12300 --gid 12300 --home-dir /var/lib/shardclock --shell /usr/sbin/nologin shardclock \
 && apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates /tmp/shardclock_*.deb \
 && rm -rf /tmp/shardclock_*.deb /var/lib/apt/lists/* \
 && install -d -o shardclock -g shardclock /var/lib/shardclock /run/shardclock
USER 12300:12300
# These make /run/shardclock and /var/lib/shardclock the defaults for this user.
ENV SHARDCLOCK_RUN_DIR=/run/shardclock XDG_STATE_HOME=/var/lib
VOLUME /var/lib/shardclock /run/shardclock
EXPOSE 12300/udp
ENTRYPOINT ["shardclock"]
CMD ["serve", "--listen", "0.0.0.0:12300"]
