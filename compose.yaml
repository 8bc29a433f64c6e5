# The web server, a Celery worker, PostgreSQL and Redis. Settings go in .env: see docs/deploying.md.
x-ladderhouse: &ladderhouse
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 15s
  volumes: ["data:/data"]
  env_file: .env
  environment:
    SITE_URL: ${SITE_URL:-http://localhost:8000}
    DATABASE_URL: postgres://ladderhouse:${POSTGRES_PASSWORD:?choose one of letters and digits}@postgres/ladderhouse
    REDIS_URL: redis://redis:6379/0
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *ladderhouse
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *ladderhouse
    command: [worker]

  postgres:
    image: postgres:18
    restart: unless-stopped
    volumes: ["postgres:/var/lib/postgresql"]
    environment:
      POSTGRES_USER: ladderhouse
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one of letters and digits}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, ladderhouse]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds nothing that needs keeping.
    command: [redis-server, --save, ""]

volumes:
  data:
  postgres:
