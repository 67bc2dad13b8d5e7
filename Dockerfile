# One image for the MLflow server, the Ray head and the workers, so that their versions agree.
FROM python:3.11-slim-bookworm AS base

# Debian's Chromium reads /etc/chromium.d. Its own sandbox needs namespaces that Docker denies.
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium chromium-driver chromium-headless-shell \
        fonts-liberation tini \
    && rm -rf /var/lib/apt/lists/* \
    && echo 'export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox"' >/etc/chromium.d/container \
    && sed -i 's/headless-shell "$@"/headless-shell --no-sandbox "$@"/' /usr/bin/chromium-headless-shell \
    && useradd --create-home --uid 1000 guisweep \
    && install -d -o guisweep -g guisweep /artifacts /work /home/guisweep/.cache

COPY pyproject.toml requirements.txt deploy/requirements-cluster.txt /opt/guisweep/
WORKDIR /opt/guisweep
# The pins are constraints here, so that PyTorch for the CPU leaves out their CUDA libraries.
RUN pip install --no-cache-dir "$(grep '^uv==' requirements.txt)" \
    && uv pip install --system --no-cache --compile-bytecode --torch-backend=cpu \
        -r pyproject.toml --extra cluster -c requirements.txt -c requirements-cluster.txt

COPY . /opt/guisweep
RUN uv pip install --system --no-cache --compile-bytecode --no-deps .

ENV RAY_AUTH_MODE=token
USER 1000
WORKDIR /work
ENTRYPOINT ["tini", "--", "/opt/guisweep/deploy/entrypoint.sh"]
CMD ["guisweep", "--help"]


# A worker that can boot an Android emulator. It needs /dev/kvm, and you accept the SDK's licences.
FROM base AS android
ARG SYSTEM_IMAGE="system-images;android-30;default;x86_64"
ARG SDK_TOOLS=https://dl.google.com/android/repository/commandlinetools-linux-11076708_latest.zip
ENV ANDROID_HOME=/opt/android
ENV PATH=$PATH:$ANDROID_HOME/cmdline-tools/latest/bin:$ANDROID_HOME/emulator:$ANDROID_HOME/platform-tools

USER root
ADD $SDK_TOOLS /tmp/tools.zip
RUN apt-get update \
    && apt-get install -y --no-install-recommends default-jre-headless libpulse0 unzip \
    && rm -rf /var/lib/apt/lists/* \
    && mkdir -p "$ANDROID_HOME/cmdline-tools" \
    && unzip -q /tmp/tools.zip -d /tmp \
    && mv /tmp/cmdline-tools "$ANDROID_HOME/cmdline-tools/latest" \
    && yes | sdkmanager emulator platform-tools "platforms;android-30" "$SYSTEM_IMAGE"
USER 1000
RUN echo no | avdmanager create avd --name guisweep --package "$SYSTEM_IMAGE"
