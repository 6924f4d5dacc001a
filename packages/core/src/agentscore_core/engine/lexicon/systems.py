"""Systems that an agent can't work on without a call or its result naming them. Synonyms are joined by `=`."""

_PRODUCTS = """
    jira asana trello monday.com clickup basecamp zendesk freshdesk intercom servicenow salesforce hubspot pipedrive
    slack discord telegram whatsapp mattermost zoom webex calendly notion confluence sharepoint dropbox onedrive
    airtable figma miro docusign quickbooks xero netsuite workday bamboohr gusto expensify concur okta auth0 1password
    stripe paypal shopify twilio sendgrid mailchimp linkedin twitter facebook instagram youtube wordpress tableau looker
    grafana datadog prometheus sentry splunk kibana newrelic honeycomb pagerduty opsgenie statuspage launchdarkly
    jenkins circleci buildkite travis codecov coveralls sonarqube snyk dependabot gitlab bitbucket github=gh artifactory
    nexus pypi=twine=pip=uv rubygems=gem dockerhub=docker docker=podman=dockerfile terraform=tofu=tf ansible helm
    kubernetes=k8s=kubectl=helm k8s=kubernetes=kubectl=helm argocd vault consul aws=boto3=s3 gcp=gcloud=gsutil azure=az
    s3=aws=boto3 ec2=aws ecr=aws rds=aws cloudfront cloudflare=wrangler fastly heroku vercel netlify firebase supabase
    snowflake bigquery=bq redshift databricks airflow kafka rabbitmq elasticsearch redis memcached mongodb=mongo=mongosh
    postgres=psql=postgresql=pg postgresql=psql=postgres=pg mysql=mariadb nginx apache=httpd=apache2 haproxy traefik
    systemd=systemctl wandb mlflow testflight=fastlane=pilot=altool gpg=gnupg fedex dhl usps uber lyft doordash
    """
_FIXTURES = """
    firewall=ufw=iptables=nft=firewalld cron=crontab=schedule crontab=cron dns=route53=dig=cname=hosts
    cdn=cloudfront=cloudflare=fastly webhook=hook=hooks bastion balancer=lb=elb=alb=haproxy vpn=wireguard=wg vpc
    tls=ssl=cert=openssl=certbot ssl=tls=cert=openssl=certbot ssh=sshd=scp bucket=s3=gsutil=gcs wiki on-call=oncall
    staging=stg=stage production=prod prod=production replica=replicas timezone=tz=timedatectl
    pull_request=pr=prs=gh=glab=pull=mr kernel=uname=linux iam=aws=gcloud ftp=sftp=lftp logrotate luks=cryptsetup
    sshd=ssh
    """

# Parts of a running system, and places where people meet. Source code has no other words for them.
INFRASTRUCTURE = frozenset(
    """
    partition swap canary traffic cluster subnet gateway proxy certificate hostname domain mailing forum advisory
    incident dashboard alert monitor queue topic replica snapshot volume registry runner installer bucket tenant region
    vm
    """.split()
)

# Each name, with all the words by which a log may show it.
SYSTEMS: dict[str, list[str]] = {row.split("=")[0]: row.split("=") for row in (_PRODUCTS + _FIXTURES).split()}
