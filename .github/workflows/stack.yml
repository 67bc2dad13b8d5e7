# Builds the stack of docker-compose.yml, and runs five trials on two workers.
name: stack

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  five-trials:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    env:
      WORKER_CPUS: 1
      MLFLOW_WORKERS: 1
    steps:
      - uses: actions/checkout@v4
      - name: Build and start
        run: |
          deploy/make-env.sh
          docker compose build
          docker compose up --wait --wait-timeout 300 --scale worker=2
      - name: Run five trials
        run: docker compose exec -T head guisweep run name=smoke experiment=smoke
      - name: Check the store
        run: |
          docker compose exec -T head guisweep status smoke --json >status.json
          jq --exit-status '.finished == 5 and .running == 0' status.json
          docker compose exec -T head guisweep report smoke --out /tmp/report
      - name: Show the logs
        if: failure()
        run: docker compose logs
      - name: Stop
        if: always()
        run: docker compose down --volumes
