# Copy example.env to .env, fill it in, and run `docker compose up -d --build` in this folder.

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-goldboard: &goldboard
  <<: *service
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: [.env]
  environment:
    GOLDBOARD_PUBLIC_URL: "${GOLDBOARD_PUBLIC_URL:?Set it in .env}"
    GOLDBOARD_SECRET_KEY: "${GOLDBOARD_SECRET_KEY:?Set it in .env}"
    GOLDBOARD_LOG_LEVEL: "${GOLDBOARD_LOG_LEVEL:-info}"
    DATABASE_URL: "postgres://goldboard:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/goldboard"
    REDIS_URL: "redis://:${REDIS_PASSWORD:?Set it in .env}@redis:6379/0"
  volumes: ["data:/data"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-check: &check
  interval: 30s
  timeout: 20s
  retries: 3
  start_period: 60s

services:
  web:
    <<: *goldboard
    command: [goldboard, web, --host, 0.0.0.0, --port, "8000"]
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]

  workers:
    <<: *goldboard
    command: [goldboard, workers]
    healthcheck:
      <<: *check
      test: [CMD, goldboard, ready, database, broker, workers]

  beat:
    <<: *goldboard
    command: [goldboard, beat]
    healthcheck:
      <<: *check
      test: [CMD, goldboard, ready, beat]

  postgres:
    <<: *service
    image: postgres:17
    # A failed statement, and the details of its error, may quote labels, so neither is logged.
    command: [postgres, -c, max_connections=200, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: goldboard
      POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?Set it in .env}"
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *check
      interval: 5s
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, goldboard]

  # It holds only wake-up messages and counters, so it needs no volume.
  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?Set it in .env}", --maxmemory-policy, noeviction, --save, ""]
    environment:
      REDISCLI_AUTH: "${REDIS_PASSWORD:?Set it in .env}"
    healthcheck:
      <<: *check
      interval: 5s
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  proxy:
    <<: *service
    image: caddy:2
    # Caddy would take a slash at the end of the address to mean the front page alone.
    command:
      - sh
      - -c
      - exec env GOLDBOARD_PUBLIC_URL=`printenv GOLDBOARD_PUBLIC_URL | cut -d/ -f1-3` caddy run --config /etc/caddy/Caddyfile
    environment:
      GOLDBOARD_PUBLIC_URL: "${GOLDBOARD_PUBLIC_URL:?Set it in .env}"
      WEB: "web:8000"
    # IPv4 alone: Docker would relay IPv6 connections itself, and they would all seem to come from one client.
    ports: ["0.0.0.0:80:80", "0.0.0.0:443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    depends_on: [web]
    healthcheck:
      <<: *check
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:80/healthz"]

volumes:
  data:
  postgres:
  certificates:
