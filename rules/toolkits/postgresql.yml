toolkit: postgresql
title: PostgreSQL
versions: ">=9,<30"
aliases: [postgres]
series: 1
names: [postgres, postgresql, pgsql, pg]
short-versions: newest
spellings:
  - {text: "postgres:{version}", kind: image}
  - "postgresql-(client|server-dev|contrib|plpython3)-{major}"
ignore:
  - "(org.postgresql:postgresql:|pg@){version}"
examples:
  - {text: "FROM postgres:16.4-bookworm", finds: 16.4, file: Dockerfile}
  - {text: "apt install postgresql-16-postgis-3 postgresql-server-dev-16", finds: [16, 16]}
  - {text: "export PG_MAJOR=16 PATH=/usr/pgsql-16/bin:/usr/lib/postgresql/16/bin", finds: [16, 16, 16]}
  - {text: "PG_PORT=5432 PG_MAX_CONNECTIONS=20 psql -h postgres:5432", finds: []}
