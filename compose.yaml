x-app: &app
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgres://support:${POSTGRES_PASSWORD:?set it in .env}@postgres/support
    REDIS_URL: redis://redis/0
  volumes: ["data:/var/lib/support-bot"]
  restart: unless-stopped
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_started }

services:
  migrate:
    <<: *app
    command: migrate
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *app
    # Loopback only: a proxy on the host adds HTTPS.
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *app
    command: worker
    # Time to finish the replies under way.
    stop_grace_period: 60s

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: support
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U support
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7
    command: ["redis-server", "--save", ""]
    restart: unless-stopped

volumes:
  data:
  postgres:
