# A front, any number of workers, Redis and PostgreSQL. See docs/scaling.md.
#
#   printf 'REDIS_PASSWORD=%s\nPOSTGRES_PASSWORD=%s\n' $(openssl rand -hex 16) $(openssl rand -hex 16) >.env
#   docker compose up --build --scale worker=4
name: vidimus

x-redis-url: &redis-url redis://:${REDIS_PASSWORD:?put it in .env, as the top of compose.yaml shows}@redis

services:
  front:
    build: .
    command: serve --workers 0
    environment:
      VIDIMUS_REDIS: *redis-url
      VIDIMUS_DATABASE: postgres://vidimus:${POSTGRES_PASSWORD:?put it in .env}@postgres/vidimus
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
      worker: { condition: service_started } # so that it stops before the workers do
    stop_grace_period: 70s
    restart: unless-stopped

  worker:
    build: .
    command: worker
    environment:
      VIDIMUS_REDIS: *redis-url
    volumes:
      # Writable and shared, so that a PIN which an HSM refuses is noted there, and no worker or restart tries it again.
      - identity:/data
      # Hides the root's key, which only `keygen --renew` needs.
      - /dev/null:/data/ca-key.pem:ro
    depends_on:
      keygen: { condition: service_completed_successfully }
      redis: { condition: service_healthy }
    stop_grace_period: 70s
    restart: unless-stopped

  # Makes the identity that all workers share, once.
  keygen:
    build: .
    entrypoint: [sh, -c, "test -f /data/cert.pem || vidimus keygen"]
    volumes: ["identity:/data"]

  # Nothing of value lives in Redis, and documents pass through it: it writes nothing to disk.
  redis:
    image: redis:7
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck: { test: "redis-cli ping | grep -q PONG", interval: 2s, retries: 30 }
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: vidimus
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["record:/var/lib/postgresql/data"]
    healthcheck: { test: "pg_isready -h 127.0.0.1 -U vidimus", interval: 2s, retries: 30 }
    restart: unless-stopped

volumes:
  identity:
  record:
