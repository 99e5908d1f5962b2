# From the repository's root, after `./dev dist`:
#   POSTGRES_PASSWORD=... docker compose --file deploy/compose.yaml up
name: sendoff

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_DB: shop
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that creates the database listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 2s
      retries: 30

  sendoff:
    image: sendoff
    build: ..
    command: [serve, --listen, "0.0.0.0:3000", --config, /etc/sendoff/sendoff.toml]
    environment:
      DATABASE_URL: postgres://postgres@postgres/shop
      PGPASSWORD: ${POSTGRES_PASSWORD}
      SENDOFF_SECRET_KEY: ${SENDOFF_SECRET_KEY:-}
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./sendoff.toml:/etc/sendoff/sendoff.toml:ro
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      postgres:
        condition: service_healthy

volumes:
  data:
