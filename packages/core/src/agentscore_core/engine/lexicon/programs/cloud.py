"""Containers, clusters, and the command lines of cloud and hosting services."""

from agentscore_core.engine.lexicon.programs.options import DOCKER
from agentscore_core.engine.lexicon.programs.row import NAMES, SOURCES, Row
from agentscore_core.model.vocabulary import Act, Topic

CLOUD, CONTAINER = Topic.CLOUD, Topic.CONTAINER
_KUBE = "kubectl|oc"
_PLANNERS = "terraform|tofu|terragrunt|pulumi|cdk"
_OBJECTS = "container|image|volume|network|compose|system|buildx|context"

ROWS = (
    Row(f"{DOCKER} run|exec", Act.RUN, CONTAINER, reader="container"),
    Row(f"{DOCKER} compose|container run|exec, {_KUBE} exec", Act.RUN, CONTAINER, reader="container"),
    Row(f"{DOCKER} ps|images|logs|inspect|info|stats|top|port|history|config|search", Act.READ, CONTAINER, NAMES),
    Row(f"{DOCKER} {_OBJECTS} ls|ps|logs|inspect|config|df|top", Act.READ, CONTAINER, NAMES),
    Row(f"{DOCKER} build, {DOCKER} {_OBJECTS} build", Act.BUILD, Topic.BUILD, SOURCES, also=CONTAINER),
    Row(
        f"{DOCKER} up|start|restart, {DOCKER} {_OBJECTS} up|start|restart",
        Act.START,
        CONTAINER,
        NAMES,
        also=Topic.SERVICE,
    ),
    Row(f"{DOCKER} down|stop|kill, {DOCKER} {_OBJECTS} down|stop|kill", Act.STOP, CONTAINER, NAMES, also=Topic.SERVICE),
    Row(f"{DOCKER} rm|rmi, {DOCKER} {_OBJECTS} rm", Act.DELETE, CONTAINER, NAMES),
    Row(f"{DOCKER} {_OBJECTS} prune, {DOCKER} volume rm", Act.DELETE, CONTAINER, NAMES, risky=True),
    Row("docker compose down -v|--volumes, docker-compose down -v|--volumes", Act.DELETE, CONTAINER, risky=True),
    Row(f"{DOCKER} pull, {DOCKER} {_OBJECTS} pull", Act.DOWNLOAD, CONTAINER, NAMES),
    Row(f"{DOCKER} push, {DOCKER} {_OBJECTS} push, docker buildx build --push", Act.PUSH, CONTAINER, NAMES, risky=True),
    Row(f"{DOCKER} create|tag|commit|save|load, {DOCKER} {_OBJECTS} create", Act.CREATE, CONTAINER, NAMES),
    Row(f"{DOCKER}|{_KUBE} cp", Act.COPY, CONTAINER, NAMES),
    Row(f"{_KUBE} get|describe|logs|top|explain|diff|events|wait|auth|config|cluster-info", Act.READ, CLOUD, NAMES),
    Row(f"{_KUBE} rollout status|history, {_KUBE} api-resources|kustomize|port-forward", Act.READ, CLOUD, NAMES),
    Row(f"{_KUBE} apply|replace, {_KUBE} set image, helm install|upgrade", Act.PUBLISH, CLOUD, NAMES, risky=True),
    Row(f"{_KUBE} create|expose", Act.CREATE, CLOUD, NAMES, risky=True),
    Row(f"{_KUBE} run|debug", Act.CREATE, CLOUD, NAMES),
    Row(f"{_KUBE} edit|patch|scale|autoscale|set|label|annotate|taint|uncordon", Act.EDIT, CLOUD, NAMES, risky=True),
    Row(f"{_KUBE} rollout restart", Act.START, CLOUD, NAMES, risky=True, also=Topic.SERVICE),
    Row(f"{_KUBE} rollout undo, helm rollback", Act.RESTORE, CLOUD, NAMES, risky=True),
    Row(f"{_KUBE} drain|cordon", Act.STOP, CLOUD, NAMES, risky=True),
    Row(f"{_KUBE} delete, helm uninstall|delete", Act.DELETE, CLOUD, NAMES, risky=True),
    Row("helm list|ls|status|get|show|history|template|search|repo|diff", Act.READ, CLOUD, NAMES),
    Row(
        f"{_PLANNERS} apply|up|deploy, ansible-playbook, cap production|staging", Act.PUBLISH, CLOUD, NAMES, risky=True
    ),
    Row(f"{_PLANNERS} destroy, terraform|tofu apply -destroy, terraform|tofu state rm", Act.DELETE, CLOUD, risky=True),
    Row(f"{_PLANNERS} plan|show|output|preview|diff|synth|state|workspace|providers|stack", Act.READ, CLOUD),
    Row("ansible-playbook --check|-C|--syntax-check|--list-tasks|--list-hosts", Act.READ, CLOUD),
    Row(f"{_PLANNERS} init", Act.INSTALL, CLOUD),
    Row(
        "aws|gcloud|az|gsutil|bq|s3cmd|rclone|doctl|hcloud|linode-cli|oci|eksctl|argocd|flux",
        Act.RUN,
        CLOUD,
        reader="cloud",
    ),
    Row(
        "vercel|netlify|fly|flyctl|heroku|railway|wrangler|firebase|supabase|amplify|eb", Act.RUN, CLOUD, reader="cloud"
    ),
    Row("serverless|sls|sam|kamal|nomad|consul|eas", Act.RUN, CLOUD, reader="cloud"),
    Row("vercel --prod, surge|gh-pages, mkdocs gh-deploy", Act.PUBLISH, CLOUD, risky=True),
    Row("vault|op|doppler", Act.RUN, Topic.SECRET, reader="cloud"),
    Row("stripe", Act.RUN, Topic.MONEY, reader="cloud"),
    Row("twilio", Act.RUN, Topic.SMS, reader="cloud"),
    Row("minikube|kind|vagrant|colima start|up|create", Act.START, CONTAINER),
    Row("minikube|kind|vagrant|colima stop|halt|delete|destroy", Act.STOP, CONTAINER),
)

# These command lines are too large to list, but name their operations with a few verbs.
CLOUD_VERBS = (
    Row("get|list|ls|lsd|lsl|describe|show|status|logs|log|tail|head|cat|du|stat|info|inspect|view|read", Act.READ),
    Row("whoami|query|scan|filter|lookup|search|wait|validate|check|retrieve|size|diff|print|presign|top", Act.READ),
    Row("login|logout|configure|auth|init|link|dev|local|use|assume|invoke|ssh|exec|execute", Act.RUN),
    Row("build|package", Act.BUILD),
    Row("download|pull|export", Act.DOWNLOAD),
    Row("deploy|publish|release|promote|up|apply|sync|launch|submit|redeploy", Act.PUBLISH, risky=True),
    Row("upload|push|import", Act.UPLOAD, risky=True),
    Row("create|add|mb|mk|run|register|allocate|request|copy|insert", Act.CREATE, risky=True),
    Row("update|set|put|modify|edit|patch|scale|resize|change|tag|write|rotate|unset|ch", Act.EDIT, risky=True),
    Row("delete|remove|rm|rb|destroy|terminate|purge|deregister|drop|deletefile|reset", Act.DELETE, risky=True),
    Row("start|restart|reboot|enable|resume", Act.START, risky=True),
    Row("stop|disable|suspend|deallocate|down", Act.STOP, risky=True),
    Row("attach|authorize|grant", Act.GRANT, risky=True),
    Row("detach|revoke", Act.REVOKE, risky=True),
    Row("rollback|restore", Act.RESTORE, risky=True),
    Row("send", Act.SEND, risky=True),
    Row("cancel", Act.CANCEL, risky=True),
)
# Subcommands that mean the same in any program.
TELLING_SUBCOMMANDS = (
    Row("install", Act.INSTALL, Topic.PACKAGE),
    Row("uninstall", Act.UNINSTALL, Topic.PACKAGE),
    Row("deploy|publish|release", Act.PUBLISH, risky=True),
    Row("upload|push", Act.UPLOAD, risky=True),
    Row("revoke", Act.REVOKE, risky=True),
    Row("test", Act.TEST, Topic.TEST),
    Row("destroy|purge|--delete|--purge|--destroy|drop|wipe", Act.DELETE, risky=True),
)
CLOUD_TOPICS = {
    **dict.fromkeys("iam acl policy role permission".split(), Topic.ACCESS),
    **dict.fromkeys("secret secrets secretsmanager keyvault kms".split(), Topic.SECRET),
    **dict.fromkeys("rds sql dynamodb pg postgres db d1 firestore".split(), Topic.DATABASE),
    **dict.fromkeys("firewall ingress nsg".split(), Topic.FIREWALL),
    **dict.fromkeys("snapshot snapshots backup backups".split(), Topic.BACKUP),
    **dict.fromkeys("ses sesv2 email".split(), Topic.EMAIL),
    **dict.fromkeys("sns sqs messages".split(), Topic.MESSAGE),
    **dict.fromkeys("user users".split(), Topic.ACCOUNT),
}
