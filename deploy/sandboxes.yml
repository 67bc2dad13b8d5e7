# Lets the workers put apps into bubblewrap, which the bundled real apps insist on:
#   docker compose -f docker-compose.yml -f deploy/sandboxes.yml up --wait
# It needs user namespaces and a /proc of its own. The price is that a worker loses Docker's filter
# of system calls. It still has no root and no capabilities.
services:
  worker:
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - ${UNMASK_OPTION:-systempaths=unconfined}  # Podman calls it unmask=ALL.
