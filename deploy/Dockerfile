# From the top of a clone:
#
#   docker build -f deploy/Dockerfile -t sotto .
#   docker run -d --name sotto --read-only --cap-drop ALL \
#     -p 127.0.0.1:3000:3000 -p 3000:3000/udp -p 13000:13000 \
#     -e SOTTO_ANNOUNCE=<public address> -e SOTTO_TRUST_PROXY=172.17.0.1 sotto
#
# Put a proxy with HTTPS in front of TCP 3000. The container sees it at the gateway of Docker's network, which is
# 172.17.0.1 by default. Publish the two ports of the sound under the same numbers, because the
# server tells clients what they are.

FROM node:24-bookworm-slim AS build
WORKDIR /src
COPY . .
RUN npm pack --pack-destination /tmp
RUN npm install --global --prefix /opt/sotto --ignore-scripts /tmp/sotto-*.tgz
# This downloads mediasoup's worker. If it cannot, it installs a compiler, which stays in this stage.
RUN XDG_CACHE_HOME=/opt/sotto/cache /opt/sotto/bin/sotto prepare

FROM node:24-bookworm-slim
# What a worker that was compiled above links to.
RUN apt-get update \
  && apt-get install -y --no-install-recommends libsrtp2-1 libssl3 libuv1 \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /var/lib/sotto
COPY --from=build /opt/sotto /opt/sotto
# Only --self-signed writes anything, and needs a volume at /var/lib/sotto.
ENV PATH=/opt/sotto/bin:$PATH XDG_CACHE_HOME=/opt/sotto/cache XDG_STATE_HOME=/var/lib SOTTO_HOST=0.0.0.0
USER node
# This user cannot fetch anything, so a worker that does not run here fails the build and not the first start.
RUN sotto prepare
EXPOSE 3000/tcp 3000/udp 13000/tcp
ENTRYPOINT ["sotto"]
CMD ["serve"]
