# MLflow on PostgreSQL, a Ray head and browser workers. docs/guides/cluster.md says how to use it.
name: guisweep

x-guisweep: &guisweep
  image: guisweep
  pull_policy: never  # it is built by the service `mlflow`, and is in no registry
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  cap_drop: [ALL]

x-ray-environment: &ray-environment
  RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?run deploy/make-env.sh first}
  RAY_HEAD: head:6379
  MLFLOW_TRACKING_URI: http://mlflow:5000

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 90s

x-worker: &worker
  <<: *guisweep
  shm_size: 2gb  # for Ray's object store and the browsers
  volumes: ["cache:/home/guisweep/.cache"]  # installed apps
  command: [worker]
  healthcheck:
    <<: *health
    test: [CMD, /opt/guisweep/deploy/entrypoint.sh, healthy, worker]
  depends_on:
    head: {condition: service_healthy}

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    user: postgres
    shm_size: 256mb
    environment:
      POSTGRES_USER: mlflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-env.sh first}
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host=127.0.0.1, --username=mlflow]

  mlflow:
    <<: *guisweep
    build:
      context: .
      target: base
      args: &build-arguments [BASE_IMAGE, TORCH_BACKEND]
    command: [mlflow]
    environment:
      MLFLOW_BACKEND_STORE_URI: postgresql+psycopg2://mlflow@postgres/mlflow
      PGPASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-env.sh first}
      MLFLOW_WORKERS: ${MLFLOW_WORKERS:-4}
      ARTIFACTS: /artifacts
      LISTEN: 0.0.0.0
    volumes: ["artifacts:/artifacts"]
    networks: [default, database]
    ports: ["127.0.0.1:${MLFLOW_PORT:-5000}:5000"]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, /opt/guisweep/deploy/entrypoint.sh, healthy, mlflow]

  head:
    <<: *guisweep
    command: [head]
    shm_size: 1gb
    # The secrets that your sweeps refer to. The launcher hands each actor those that it needs.
    env_file: [{path: secrets.env, required: false}]
    environment:
      <<: *ray-environment
      LISTEN: 0.0.0.0
      HOME: /tmp  # The image has no home for your user.
      USER: guisweep
    user: ${PROJECT_OWNER:-1000:1000}  # so that reports and exports can be written to your folder
    volumes: ["${PROJECT:-./deploy/project}:/work"]  # the folder that holds your conf/
    ports: ["127.0.0.1:${RAY_DASHBOARD_PORT:-8265}:8265"]
    depends_on:
      mlflow: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, /opt/guisweep/deploy/entrypoint.sh, healthy, head]

  worker:
    <<: *worker
    environment:
      <<: *ray-environment
      WORKER_CPUS: ${WORKER_CPUS:-2}

  android:
    <<: *worker
    profiles: [android]
    image: guisweep-android
    build: {context: ., target: android, args: *build-arguments}
    environment:
      <<: *ray-environment
      WORKER_CPUS: 1
      WORKER_RESOURCES: '{"device": 1}'
    devices: [/dev/kvm]
    group_add: ["${KVM_GID:-0}"]

networks:
  database: {internal: true}

volumes:
  artifacts:
  cache:
  database:
