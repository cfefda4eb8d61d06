# One image for every zone. It holds code alone: no configuration, secret, input or expectation.
ARG BASE_IMAGE=debian:bookworm-slim
FROM ${BASE_IMAGE}

# socat carries the host's connections to Postgres, and curl makes the health checks.
RUN mkdir -p /etc/postgresql-common \
 && echo 'create_main_cluster = false' > /etc/postgresql-common/createcluster.conf \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        --option Dpkg::Options::=--force-confold \
        ca-certificates curl fonts-dejavu-core git libseccomp2 postgresql python3-venv socat \
 && rm -rf /var/lib/apt/lists/* /etc/ssl/private/* \
 && find / -xdev -type f -perm /6000 -exec chmod a-s {} + \
 && ln -s /usr/lib/postgresql/* /opt/postgres \
 && useradd --uid 10001 --no-create-home zone \
 && install -d -o postgres -g postgres -m 700 /data \
 && install -d -m 1777 /scratch

ARG LOCK=requirements.lock
COPY ${LOCK} /opt/requirements.lock
RUN python3 -m venv /opt/venv \
 && /opt/venv/bin/pip install --quiet --no-cache-dir --require-hashes --no-deps -r /opt/requirements.lock \
 && for zone in agent assistant core eval fetch gateway kb mcp mock workbench worker; do echo "/app/$zone"; done \
        > "$(echo /opt/venv/lib/python3*/site-packages)/fumehood.pth"
ENV PATH=/opt/venv/bin:/opt/postgres/bin:/usr/bin:/bin LANG=C.UTF-8 PYTHONUTF8=1 PYTHONUNBUFFERED=1
USER 10001:10001

# Last, so that a change of code rebuilds small layers only. `fumehood` gathers what this copies: our code,
# and in site/ the entry points and the installed plugins.
COPY . /app
USER root
RUN cp -R /app/site/. /opt/venv/lib/python3*/site-packages/
USER 10001:10001
