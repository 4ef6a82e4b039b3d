name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 25
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - name: The agents' tests make a network namespace, which Ubuntu allows only on request
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  stack:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - run: docker compose up --detach
      - name: Grafana has the dashboards, and sees the proxy through Prometheus
        run: |
          grafana() {
            password=$(docker compose exec -T grafana cat /var/lib/grafana/admin-password)
            curl --silent --fail --user "admin:$password" "http://127.0.0.1:3000/api/$1"
          }
          for _ in $(seq 30); do
            sleep 4
            grafana 'search?tag=wiremeter' | grep -q wiremeter-health &&
              grafana 'datasources/proxy/uid/wiremeter-prometheus/api/v1/query?query=wiremeter_paused' | grep -q wiremeter:3088 &&
              exit 0
          done
          docker compose logs
          exit 1
