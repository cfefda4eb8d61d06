# A container for each zone. `fumehood` runs this file when RUNTIME=compose: it builds the image, and
# supplies the variables. A variable that is only named below is passed through; a zone gets no others.
# After any change here, run `fumehood check`.

x-zone: &zone
  image: ${FUMEHOOD_IMAGE:-fumehood}
  pull_policy: never
  user: "10001:10001"
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  mem_limit: 1g
  pids_limit: 256
  dns: [127.0.0.1] # nothing answers there, so no name is looked up outside the lab
  logging: &logging { driver: json-file, options: { max-size: 10m, max-file: "2" } }

# Said outright, this also lets a folder's name hold a colon.
x-folder: &folder { type: bind, bind: { create_host_path: false } }

x-health: &health { interval: 2s, timeout: 5s, retries: 5, start_period: 180s }

services:
  # ---- Jobs: one container for each command ----

  agent:
    <<: *zone
    profiles: [jobs]
    command: [python, -m, fumehood_agent]
    user: ${FUMEHOOD_USER:-10001:10001}
    mem_limit: 4g
    logging: { driver: none }
    environment:
      FUMEHOOD_GATEWAY:
      FUMEHOOD_UPLOAD_DOOR:
      FUMEHOOD_UPLOAD_TOKEN:
      FUMEHOOD_MEMORY_URL:
      TMPDIR: /scratch
    volumes:
      - { <<: *folder, source: "${FUMEHOOD_INPUT:-./input/items}", target: /input, read_only: true }
      - { <<: *folder, source: "${FUMEHOOD_OUTPUT:-./output}", target: /output }
      - { type: volume, target: /scratch }
    networks: [agent-gateway, agent-sandbox, agent-kb]

  # The expectations arrive on its standard input, and the verdict leaves on its standard output.
  grader:
    <<: *zone
    profiles: [jobs]
    command: [python, -m, fumehood_eval]
    user: ${FUMEHOOD_USER:-10001:10001}
    mem_limit: 4g
    logging: { driver: none }
    volumes:
      - { <<: *folder, source: "${FUMEHOOD_OUTPUT:-./output}", target: /output, read_only: true }
    network_mode: none

  # Each call of an assistant's built-in tool, on a throwaway copy of the items that it names.
  workbench:
    <<: *zone
    profiles: [jobs]
    command: [python, -m, fumehood_workbench]
    user: ${FUMEHOOD_USER:-10001:10001}
    mem_limit: 2g
    logging: { driver: none }
    tmpfs: [/tmp]
    volumes:
      - { <<: *folder, source: "${FUMEHOOD_WORK:-./.fumehood/scratch}", target: /work }
    network_mode: none

  # ---- Search and chat: one container for each command, and for each worker of `fumehood serve` ----

  assistant:
    <<: *zone
    profiles: [assistant]
    command: [python, -m, fumehood_assistant]
    user: ${FUMEHOOD_USER:-10001:10001}
    mem_limit: 4g
    pids_limit: 1024
    logging: { driver: none }
    environment:
      FUMEHOOD_GATEWAY:
      FUMEHOOD_ASSISTANT_URL:
      TMPDIR: /scratch
    volumes:
      - <<: *folder
        source: ${FUMEHOOD_INDEX:-./.fumehood/index}
        target: /index
        read_only: ${FUMEHOOD_INDEX_READ_ONLY:-true}
      - { type: volume, target: /scratch }
    networks: [assistant-gateway, assistant-kb, assistant-entrance]

  # Docker publishes no port of a closed network. This relay has the port and the route out in the
  # assistant's place. It holds no secret, and connects only to the workers that `fumehood serve` names.
  entrance:
    <<: *zone
    profiles: [assistant]
    command: [python, -m, fumehood_assistant.api.entrance]
    networks: [edge, assistant-entrance]

  # ---- Web fetch, for as long as `fumehood fetch` runs: see docs/outside-tools.md ----

  fetch:
    <<: *zone
    profiles: [fetch]
    command: [python, -m, fumehood_fetch]
    dns: []
    environment:
      FUMEHOOD_LISTEN: 0.0.0.0:8000
      FUMEHOOD_IN_CONTAINER: "1"
      FETCH_TOKEN:
      FETCH_ALLOW:
      FETCH_ALLOW_PRIVATE:
    networks: [fetch-edge, gateway-fetch]

  # ---- Workers, for `fumehood run --distributed`: see docs/scaling.md ----

  # Each starts its own agent and sandbox, in the kernel's boxes. Neither can see these variables.
  worker:
    <<: *zone
    profiles: [workers]
    command: [python, -m, fumehood_worker]
    user: ${FUMEHOOD_USER:-10001:10001}
    mem_limit: 8g
    environment:
      FUMEHOOD_GATEWAY:
      FUMEHOOD_MEMORY_URL:
      FUMEHOOD_QUEUE_URL:
      FUMEHOOD_QUEUE:
      FUMEHOOD_WORKER_SECRET:
      FUMEHOOD_WORKER_HIDDEN:
      FUMEHOOD_WORKER_INPUT: /input
    tmpfs: [/tmp]
    volumes:
      - { <<: *folder, source: "${FUMEHOOD_INPUT:-./input/items}", target: /input, read_only: true }
    networks: [agent-gateway, agent-kb]

  # ---- Services ----

  gateway:
    <<: *zone
    command: [python, -m, fumehood_gateway]
    restart: unless-stopped
    mem_limit: 2g
    dns: []
    environment:
      FUMEHOOD_LISTEN: 0.0.0.0:4000
      FUMEHOOD_GATEWAY_CONFIG: # the models, with their providers' keys
      FUMEHOOD_LEDGER_URL:
      FUMEHOOD_MOCK_URL:
      FUMEHOOD_SANDBOX_URL:
      FUMEHOOD_SANDBOX_TOKEN:
      GATEWAY_MASTER_KEY:
      LANGFUSE_BASE_URL:
      LANGFUSE_PUBLIC_KEY:
      LANGFUSE_SECRET_KEY:
    tmpfs: [/tmp]
    ports: ["127.0.0.1:${FUMEHOOD_GATEWAY_PORT-4000}:4000"]
    extra_hosts: ["host.docker.internal:${FUMEHOOD_HOST_ADDRESS:-host-gateway}"]
    networks:
      - edge
      - agent-gateway
      - assistant-gateway
      - gateway-sandbox
      - gateway-mock
      - gateway-kb
      - gateway-fetch
      - gateway-langfuse
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:4000/health/liveliness"]

  # Networks carry traffic both ways. The sandbox and the mock cannot call those who call them because
  # each, once it listens, loads a seccomp filter that forbids new sockets.
  sandbox:
    <<: *zone
    profiles: [agent, kb, full]
    command: [python, -m, fumehood_mcp]
    restart: unless-stopped
    mem_limit: 6g
    environment:
      FUMEHOOD_LISTEN: 0.0.0.0:8000
      FUMEHOOD_IN_CONTAINER: "1"
      FUMEHOOD_SANDBOX_TOKEN:
    networks: [agent-sandbox, gateway-sandbox]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:8000/health"]

  mock:
    <<: *zone
    command: [python, -m, fumehood_core.confinement.boxed_server, fumehood_mock]
    restart: unless-stopped
    environment:
      FUMEHOOD_LISTEN: 0.0.0.0:8000
      FUMEHOOD_IN_CONTAINER: "1"
      MOCK_DELAY_MS:
      MOCK_FAIL_EVERY:
      MOCK_FAIL_ON:
      MOCK_FAIL_STATUS:
      MOCK_OBEY:
    networks: [gateway-mock]
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, "http://127.0.0.1:8000/health"]

  # The administrator can log in only from inside this container, which the host enters with `docker exec`.
  kb:
    <<: *zone
    user: postgres
    restart: unless-stopped
    stop_signal: SIGINT
    shm_size: 256m
    command:
      - sh
      - -ec
      - |
        if [ ! -d /data/cluster ]; then
          rm -rf /data/new
          initdb --pgdata=/data/new --auth=reject --encoding=UTF8 --locale=C.UTF-8
          echo 'create database fumehood' | postgres --single -D /data/new postgres
          printf '%s\n' 'local all postgres trust' 'host all postgres all reject' \
            'host fumehood all all scram-sha-256' > /data/new/pg_hba.conf
          mv /data/new /data/cluster
        fi
        rm -f /data/cluster/postmaster.pid
        exec postgres -D /data/cluster -c listen_addresses='*' -c unix_socket_directories=/tmp
    environment: { PGHOST: /tmp, PGDATABASE: fumehood }
    tmpfs: [/tmp]
    volumes: ["kb:/data"]
    networks: [agent-kb, assistant-kb, gateway-kb]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --quiet]

  # ---- Langfuse, from its own images, for `fumehood up` with MODE=full ----

  langfuse-web:
    <<: &langfuse
      profiles: [full]
      restart: unless-stopped
      security_opt: ["no-new-privileges:true"]
      logging: *logging
      networks: [langfuse]
    image: langfuse/langfuse:4
    depends_on: &langfuse-stores
      langfuse-postgres: { condition: service_healthy }
      langfuse-clickhouse: { condition: service_healthy }
      langfuse-redis: { condition: service_healthy }
      langfuse-minio: { condition: service_healthy }
    environment:
      <<: &langfuse-settings
        NEXTAUTH_URL: http://localhost:${LANGFUSE_PORT:-3000}
        SALT: ${LANGFUSE_SALT:-}
        ENCRYPTION_KEY: ${LANGFUSE_ENCRYPTION_KEY:-}
        TELEMETRY_ENABLED: "false"
        DATABASE_URL: postgresql://postgres:${LANGFUSE_STORE_PASSWORD:-}@langfuse-postgres:5432/postgres
        CLICKHOUSE_URL: http://langfuse-clickhouse:8123
        CLICKHOUSE_MIGRATION_URL: clickhouse://langfuse-clickhouse:9000
        CLICKHOUSE_CLUSTER_ENABLED: "false"
        CLICKHOUSE_USER: langfuse
        CLICKHOUSE_PASSWORD: ${LANGFUSE_STORE_PASSWORD:-}
        REDIS_HOST: langfuse-redis
        REDIS_PORT: "6379"
        REDIS_AUTH: ${LANGFUSE_STORE_PASSWORD:-}
        LANGFUSE_S3_EVENT_UPLOAD_ENDPOINT: http://langfuse-minio:9000
        LANGFUSE_S3_EVENT_UPLOAD_BUCKET: langfuse
        LANGFUSE_S3_EVENT_UPLOAD_PREFIX: events/
        LANGFUSE_S3_EVENT_UPLOAD_REGION: auto
        LANGFUSE_S3_EVENT_UPLOAD_FORCE_PATH_STYLE: "true"
        LANGFUSE_S3_EVENT_UPLOAD_ACCESS_KEY_ID: langfuse
        LANGFUSE_S3_EVENT_UPLOAD_SECRET_ACCESS_KEY: ${LANGFUSE_STORE_PASSWORD:-}
      HOSTNAME: 0.0.0.0 # or it listens on only one of its networks
      NEXTAUTH_SECRET: ${LANGFUSE_SESSION_SECRET:-}
      AUTH_DISABLE_SIGNUP: "true"
      LANGFUSE_INIT_ORG_ID: fumehood
      LANGFUSE_INIT_PROJECT_ID: fumehood
      LANGFUSE_INIT_PROJECT_PUBLIC_KEY: ${LANGFUSE_PUBLIC_KEY:-}
      LANGFUSE_INIT_PROJECT_SECRET_KEY: ${LANGFUSE_SECRET_KEY:-}
      LANGFUSE_INIT_USER_EMAIL: lab@example.com
      LANGFUSE_INIT_USER_PASSWORD: ${LANGFUSE_PASSWORD:-}
    ports: ["127.0.0.1:${LANGFUSE_PORT:-3000}:3000"]
    networks: [langfuse-edge, gateway-langfuse, langfuse]

  langfuse-worker:
    <<: *langfuse
    image: langfuse/langfuse-worker:4
    depends_on: *langfuse-stores
    environment: *langfuse-settings

  langfuse-postgres:
    <<: *langfuse
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: ${LANGFUSE_STORE_PASSWORD:-}
    volumes: ["langfuse-postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]

  langfuse-clickhouse:
    <<: *langfuse
    image: clickhouse/clickhouse-server:25.12
    user: "101:101"
    environment:
      CLICKHOUSE_USER: langfuse
      CLICKHOUSE_PASSWORD: ${LANGFUSE_STORE_PASSWORD:-}
    volumes: ["langfuse-clickhouse:/var/lib/clickhouse"]
    healthcheck:
      <<: *health
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:8123/ping"]

  langfuse-redis:
    <<: *langfuse
    image: redis:7
    command: [--requirepass, "${LANGFUSE_STORE_PASSWORD:-}", --maxmemory-policy, noeviction]
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, ping]

  langfuse-minio:
    <<: *langfuse
    image: cgr.dev/chainguard/minio
    entrypoint: [sh, -c, "mkdir -p /data/langfuse && exec minio server /data"]
    environment:
      MINIO_ROOT_USER: langfuse
      MINIO_ROOT_PASSWORD: ${LANGFUSE_STORE_PASSWORD:-}
    volumes: ["langfuse-minio:/data"]
    healthcheck:
      <<: *health
      test: [CMD, mc, ready, local]

# Each closed network joins the two zones that it is named for.
networks:
  edge: {}
  fetch-edge: {}
  langfuse-edge: {}
  agent-gateway: &closed
    internal: true
    # Without this the host has an address on the network, and its own servers can be reached there.
    driver_opts: { com.docker.network.bridge.inhibit_ipv4: "true" }
  agent-sandbox: *closed
  agent-kb: *closed
  assistant-gateway: *closed
  assistant-kb: *closed
  assistant-entrance: *closed
  gateway-sandbox: *closed
  gateway-mock: *closed
  gateway-kb: *closed
  gateway-fetch: *closed
  gateway-langfuse: *closed
  langfuse: *closed

volumes:
  kb:
  langfuse-postgres:
  langfuse-clickhouse:
  langfuse-minio:
