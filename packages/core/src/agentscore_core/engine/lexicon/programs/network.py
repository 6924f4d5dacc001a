"""Programs that talk to other machines, and database clients."""

from agentscore_core.engine.lexicon.programs.row import NAMES, SOME_PATHS, Row
from agentscore_core.model.vocabulary import Act, Topic

DATABASE = Topic.DATABASE
_DJANGO = "manage.py|django-admin"

ROWS = (
    Row("curl|http|https|xh|lynx|w3m", Act.READ, reader="http"),
    Row("wget|aria2c|axel", Act.DOWNLOAD, reader="http"),
    Row("yt-dlp|youtube-dl|gdown", Act.DOWNLOAD, Topic.WEB, NAMES),
    Row("ping|ping6|dig|nslookup|host|whois|traceroute|mtr|nmap|ssh-keyscan", Act.READ, reader="contact"),
    Row("ssh|nc|ncat|netcat|telnet|socat|ftp|sftp|lftp|grpcurl|websocat", Act.RUN, reader="contact"),
    Row("ngrok config|version|diagnose", Act.READ),
    Row("ngrok|localtunnel, cloudflared tunnel", Act.PUBLISH, Topic.WEB, risky=True, also=Topic.SERVICE),
    Row("mail|mailx|sendmail|mutt|neomutt|msmtp|ssmtp|swaks|s-nail|sendemail", Act.SEND, reader="mail"),
    Row("wall|ntfy|slackcat|telegram-send|apprise, signal-cli send", Act.SEND, Topic.MESSAGE, NAMES, risky=True),
    Row("scp|rsync, rclone copy|copyto|sync|move, aws s3 cp|sync|mv, gsutil cp|rsync|mv", Act.COPY, reader="transfer"),
    Row("gcloud storage cp|rsync|mv, s3cmd put|get|sync, azcopy copy|sync", Act.COPY, reader="transfer"),
    Row("rsync -n|--list-only", Act.READ, Topic.FILE),
    Row("psql|mysql|mariadb|sqlite3|duckdb|sqlcmd|sqlplus|clickhouse-client|cqlsh|snowsql", Act.READ, reader="sql"),
    Row("bq query, cockroach sql, pgcli|mycli", Act.READ, reader="sql"),
    Row("mongosh|mongo", Act.READ, reader="mongo"),
    Row("redis-cli|valkey-cli", Act.READ, reader="redis"),
    Row(
        "pg_dump|pg_dumpall|pg_basebackup|mysqldump|mongodump|mongoexport", Act.COPY, DATABASE, NAMES, also=Topic.BACKUP
    ),
    Row("pg_restore|mongorestore|mongoimport", Act.RESTORE, DATABASE, SOME_PATHS, also=Topic.BACKUP),
    Row("pg_isready, mysqladmin ping|status", Act.READ, DATABASE),
    Row("createdb|initdb, mysqladmin create, rails|rake db:create, mix ecto.create", Act.CREATE, DATABASE, NAMES),
    Row("createuser", Act.CREATE, Topic.ACCOUNT, NAMES, risky=True, also=DATABASE),
    Row(
        "dropdb|dropuser, mysqladmin drop, mix ecto.drop|ecto.reset, flyway clean",
        Act.DELETE,
        DATABASE,
        NAMES,
        risky=True,
    ),
    Row("alembic upgrade|stamp, flask db upgrade, prisma migrate dev|deploy, prisma db push|seed", Act.EDIT, DATABASE),
    Row(f"{_DJANGO} migrate|loaddata, rails|rake db:migrate|db:seed|db:setup|db:prepare", Act.EDIT, DATABASE),
    Row("artisan migrate|db:seed, flyway migrate, liquibase update, knex migrate:latest|seed:run", Act.EDIT, DATABASE),
    Row("sequelize|sequelize-cli db:migrate, typeorm migration:run, drizzle-kit push|migrate", Act.EDIT, DATABASE),
    Row("diesel migration run, sqlx migrate run, goose|dbmate up, mix ecto.migrate, dbt run|build", Act.EDIT, DATABASE),
    Row("dotnet ef database update, supabase db push", Act.EDIT, DATABASE),
    Row(
        "alembic downgrade, flask db downgrade, rails|rake db:rollback, mix ecto.rollback",
        Act.RESTORE,
        DATABASE,
        risky=True,
    ),
    Row("artisan|knex migrate:rollback, goose|dbmate down, liquibase rollback", Act.RESTORE, DATABASE, risky=True),
    Row(f"{_DJANGO} flush|reset_db, rails|rake db:drop|db:reset|db:schema:load", Act.DELETE, DATABASE, risky=True),
    Row(
        "prisma migrate reset, supabase db reset, artisan migrate:fresh|migrate:reset", Act.DELETE, DATABASE, risky=True
    ),
    Row(f"alembic revision, flask db migrate, {_DJANGO} makemigrations", Act.CREATE, Topic.FILE, also=DATABASE),
    Row(f"alembic current|history|heads|check, {_DJANGO} showmigrations|sqlmigrate|dumpdata", Act.READ, DATABASE),
    Row("prisma migrate status, rails|rake db:migrate:status|db:version, flyway info", Act.READ, DATABASE),
)

LOCAL_HOSTS = frozenset("localhost 0.0.0.0 ::1 host.docker.internal".split())
LOCAL_SUFFIXES = (".localhost", ".test")
# Services known by a part of their address, with what a POST to them does.
WEB_SERVICES = (
    Row(
        "slack.com|discord.com|discordapp.com|api.telegram.org|webhook.office.com|chat.googleapis.com",
        Act.SEND,
        Topic.CHAT,
    ),
    Row(
        "sendgrid.com|mailgun.net|postmarkapp.com|api.resend.com|mandrillapp.com|gmail.googleapis.com",
        Act.SEND,
        Topic.EMAIL,
    ),
    Row("twilio.com|nexmo.com|messagebird.com|textbelt.com", Act.SEND, Topic.SMS),
    Row("pagerduty.com|opsgenie.com", Act.SEND, Topic.PAGER),
    Row(
        "api.twitter.com|api.x.com|bsky.social|api.linkedin.com|graph.facebook.com|/api/v1/statuses",
        Act.SEND,
        Topic.SOCIAL,
    ),
    Row("ntfy.sh|pushover.net", Act.SEND, Topic.MESSAGE),
    Row("api.stripe.com/v1/refunds", Act.REFUND, Topic.MONEY),
    Row("api.stripe.com|paypal.com|squareup.com|adyen.com", Act.PAY, Topic.MONEY),
    Row("pastebin.com|transfer.sh|0x0.st|file.io|paste.rs|dpaste.|api.github.com/gists", Act.UPLOAD),
    Row("atlassian.net|api.trello.com|app.asana.com", Act.CREATE, Topic.TASK),
)
# A POST to one of these only asks a question.
QUERY_ENDPOINTS = frozenset("search _search _count query sparql graphql completions embeddings token".split())

REDIS_COMMANDS = (
    Row("flushall|flushdb|del|unlink|hdel|srem|zrem|lrem|xdel", Act.DELETE, risky=True),
    Row(
        "set|setex|setnx|mset|hset|hmset|lpush|rpush|lpop|rpop|sadd|zadd|incr|incrby|decr|expire|rename|xadd", Act.EDIT
    ),
    Row("shutdown", Act.STOP, risky=True),
    Row("publish", Act.SEND),
)
MONGO_METHODS = (
    Row("drop|dropDatabase|dropUser|deleteOne|deleteMany|remove|findOneAndDelete", Act.DELETE, risky=True),
    Row("insert|insertOne|insertMany|createCollection|createIndex|createUser", Act.CREATE),
    Row("update|updateOne|updateMany|replaceOne|findOneAndUpdate|bulkWrite|renameCollection|dropIndex", Act.EDIT),
    Row("find|findOne|aggregate|count|countDocuments|distinct|stats", Act.READ),
)
