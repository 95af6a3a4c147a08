# The image for job.yaml. It has not been built with a container engine. From the root of a checkout:
#   docker build -f deploy/Dockerfile -t voxcast .
FROM golang:1.26-trixie AS build
WORKDIR /src
COPY . .
RUN scripts/dist.sh /dist "linux/$(go env GOARCH)" \
 && mkdir /opt/voxcast \
 && tar -xzf /dist/*.tar.gz -C /opt/voxcast --strip-components=1
# Beside the program, every user finds the runtime.
RUN XDG_CACHE_HOME=/cache /opt/voxcast/voxcast setup \
 && find /cache -name libwgpu_native.so -exec install -m 644 {} /opt/voxcast/ \; \
 && test -f /opt/voxcast/libwgpu_native.so

FROM debian:trixie-slim
# NVIDIA's driver comes from the node. For AMD or Intel, add mesa-vulkan-drivers.
RUN apt-get update \
 && apt-get install -y --no-install-recommends libvulkan1 libegl1 libxext6 \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 1000 --create-home voxcast
COPY --from=build /opt/voxcast /opt/voxcast
ENV PATH=/opt/voxcast:$PATH NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics
# GKE mounts the node's driver here, and does not tell the loader.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64
USER 1000
ENTRYPOINT ["voxcast"]
