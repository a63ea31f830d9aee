FROM node:24-bookworm-slim AS node

FROM python:3.11-slim-bookworm AS build
COPY --from=node /usr/local/bin/node /usr/local/bin/node
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm && pip install --no-cache-dir "uv==0.14.*"
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/settle uv sync --locked --no-dev --no-editable --compile-bytecode

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-log-init --no-create-home settle && install -d -o settle -g settle -m 700 /data
COPY --from=build /opt/settle /opt/settle
ENV PATH=/opt/settle/bin:$PATH SETTLE_DATA=/data XDG_CACHE_HOME=/data/cache PYTHONUNBUFFERED=1
USER 10001
VOLUME /data
EXPOSE 8420
ENTRYPOINT ["settle"]
CMD ["api", "--host", "0.0.0.0"]
