#!/bin/sh
# Writes .env for docker-compose.yml, with a new password and token.
set -eu
cd "$(dirname "$0")/.."
if [ -e .env ]; then
    echo "error: .env exists, and the database may have its password. Edit it, or move it." >&2
    exit 1
fi
random() { od -An -N32 -tx1 /dev/urandom | tr -d ' \n'; }
owner=$(id -u):$(id -g)
[ "$(id -u)" != 0 ] || owner=${SUDO_UID:-1000}:${SUDO_GID:-1000}  # No container runs as root.
umask 077
cat >.env <<END
POSTGRES_PASSWORD=$(random)
RAY_AUTH_TOKEN=$(random)
PROJECT_OWNER=$owner
KVM_GID=$(stat -c %g /dev/kvm 2>/dev/null || echo 0)
END
