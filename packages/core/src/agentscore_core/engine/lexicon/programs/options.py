"""Options and wrappers. Keys are lists of commands, written as in a row."""

from typing import NamedTuple

_COMPILERS = (
    "gcc|g++|cc|c++|clang|clang++|tcc|gfortran|nvcc|rustc|cobc|ghc|swiftc|ocamlopt|ocamlc|as|ld|nasm|emcc|mpicc"
)
_GREP = "grep|egrep|fgrep|zgrep|rg|ag|ack|ugrep"
DOCKER = "docker|podman|nerdctl|docker-compose"

# Options whose value is the next word. A subcommand has its program's too.
VALUED = {
    "head|tail": "-n -c --lines --bytes",
    "cut": "-d -f -c -b",
    "sort": "-k -t -o -S -T",
    "paste|column": "-d -s",
    "xxd": "-s -l -c -g",
    "od|hexdump": "-A -t -j -N -n -s -e",
    "strings|shuf|fold|base64": "-n -w -t -i",
    "stat": "-c -f --format --printf",
    "du|tree|ls": "--max-depth -L -I --exclude",
    "diff": "-U -x --exclude",
    "iconv": "-f -t -o",
    _GREP: "-e -f -m -A -B -C -g --glob --type --include --exclude --exclude-dir --regexp --max-count --context",
    "rg|fd|fdfind": "-t -T -M",
    "sed|gsed": "-e -f --expression --file",
    "awk|gawk|mawk": "-F -v -f -i",
    "jq|yq": "--arg --argjson --indent -f",
    "mkdir|install": "-m -o -g --mode",
    "touch|truncate|fallocate|shred": "-d -t -r -s -l -n --size",
    "cp|mv|ln|install": "-t --target-directory",
    "setfacl": "-m -x",
    "patch": "-p -i -d -o",
    "tar|bsdtar|gtar": "-f -C -T -X --file --directory --exclude --strip-components",
    "unzip|zip": "-d -x -P",
    "ffmpeg": "-i -vf -ss -t -r -f -c:v -c:a -loglevel -frames:v",
    "tesseract": "--psm --oem -l -c",
    "pdftotext|pdftoppm": "-f -l -r",
    "pandoc|dot|genisoimage|gpg|age|sass|esbuild": "-o --output",
    "openssl": "-in -out -keyout -key -subj -days -newkey -config -CAfile -connect -passin -passout",
    "ssh-keygen": "-f -t -b -N -C",
    "python|pypy|py|ipython": "-c -m -W -X",
    "node|nodejs|tsx|ts-node": "-e -p --eval --print -r --require --import --loader --test-name-pattern",
    "ruby|perl|lua|luajit|Rscript|R|julia|osascript": "-e -E -I -M -r",
    "php": "-r -d -S",
    "expect|pwsh|powershell|bash|sh|zsh|dash|ksh|fish|ash": "-c -o -Command",
    "java|javac": "-cp -classpath -d",
    _COMPILERS: "-o -I -L -D -x -include -isystem -C --edition --target -T",
    "make|gmake|ninja": "-C -f -I --directory --file",
    "cmake|ctest": "-S -B -G -R -E -L --target --config --test-dir",
    "mvn|mvnw|gradle|gradlew": "-f -pl -P -p -x --tests",
    "xcodebuild": "-scheme -project -workspace -destination -configuration -sdk",
    "tox|nox": "-e -s -c",
    "pytest|py.test": "-k -m -n -p -c -o -W -r --tb --cov --cov-report --maxfail --timeout --ignore --deselect "
    "--rootdir "
    "--durations --junitxml --color",
    "unittest": "-k -s -p -t",
    "jest|vitest|mocha|playwright|cypress": "-t -g -c --grep --config --reporter --timeout --project --spec --require "
    "--testNamePattern --maxWorkers --workers",
    "rspec|phpunit|dotnet|swift": "-e -f -c --example --tag --format --filter --configuration --testsuite --logger",
    "go": "-o -C -run -tags -count -timeout -ldflags -coverprofile -bench -p",
    "cargo": "-p -j -F -D -W --package --features --manifest-path --target --bin "
    "--test --example --test-threads --version",
    "ruff|flake8|pylint|mypy|black|eslint": "--select --ignore --config --config-file --exclude --line-length --ext "
    "--max-line-length --output-format --python-version --max-warnings --format",
    "tsc|tsgo|vue-tsc": "-p --project --outDir --target --module",
    "pip|pipx|uv|poetry|pdm|pipenv": "-r -c -i -f -t -d -C -G --requirement --index-url --extra-index-url --target "
    "--python "
    "--find-links --trusted-host --group --extra --directory --project --prefix --timeout --no-binary --only-binary",
    "twine, uv|poetry publish": "-r -u -p --repository --repository-url",
    "conda|mamba|micromamba": "-n -c -p -f --name --channel",
    "npm": "-w --workspace --prefix --registry --tag --access",
    "pnpm|yarn|bun|turbo": "-C -F --filter --dir --cwd --registry",
    "apt|apt-get|gem": "-o -t -v",
    "git": "-C -c --git-dir --work-tree",
    "git commit|tag|merge|stash|revert|cherry-pick|notes": "-m -F -X --message --file --author --date --strategy",
    "git checkout|switch|clone|worktree|init": "-b -B --branch --depth --orphan --create --origin",
    "git restore": "-s --source",
    "git push": "-o --push-option --repo",
    "git fetch|pull": "--depth",
    "git log|show|diff|blame": "-n -S -G -L --since --until --author --grep --format --pretty",
    "git branch|tag": "--contains --sort --format --points-at",
    "git clean": "-e",
    "gh|glab": "-R -t -b -B -H -F -f -X -q -l -L -n -m --repo --title --body --body-file --base --head --label "
    "--assignee "
    "--reviewer --json --jq --method --field --raw-field --input --notes --notes-file --limit --state --comment "
    "--message --description --search --subject --target --reason --add-label --remove-label --add-assignee",
    "curl": "-X -d -H -o -u -F -T -A -b -c -e -m -w -x -D -K -r --request --data --data-raw --data-binary --json "
    "--form "
    "--data-urlencode --header --output --user --upload-file --max-time --connect-timeout --retry --write-out --url "
    "--user-agent --cookie --cacert --cert --key --resolve --proxy --unix-socket --mail-rcpt --mail-from --retry-delay",
    "wget|aria2c|axel": "-O -o -P -T -t -U -e --output-document --directory-prefix --header --post-data --post-file "
    "--method --timeout --tries --user-agent",
    "http|https|xh": "-o -a --output --auth",
    "ssh|sftp": "-p -i -o -l -F -J -L -R -D -b -E",
    "scp": "-P -i -o -F -J",
    "rsync|rclone": "-e --rsh --exclude --include --filter --exclude-from --port",
    "ping|ping6|nc|ncat|netcat|nmap": "-c -w -W -i -p -q",
    "mail|mailx|mutt|neomutt|s-nail|swaks": "-s -a -A -r -c -b --subject --to --from --server --body",
    "sendmail|msmtp|ssmtp": "-f -F",
    "psql|pgcli|pg_dump|pg_restore|createdb|dropdb|createuser|dropuser": "-f -d -h -p -U -v -F -O --file --dbname "
    "--host "
    "--port --username",
    "psql|pgcli": "-c -o --command",
    "mysql|mariadb|mycli|mysqldump|mysqladmin": "-e -u -h -P -D --execute",
    "sqlite3|duckdb": "-cmd -c -separator -init",
    "sqlcmd|clickhouse-client|cqlsh|snowsql|cockroach": "-Q -q -e -S -U -P -d --query --execute",
    "mongosh|mongo": "--eval --host --port -u -p",
    "redis-cli|valkey-cli": "-h -p -a -n -u",
    DOCKER: "-H --context --file --project-name --profile --env-file --tail --format --filter",
    "docker-compose, docker|podman compose|build|buildx": "-f -p -t --tag --build-arg --platform --target",
    f"{DOCKER} run|exec, docker compose|container run|exec": "-e -v -p -w -u --env --volume --name --network "
    "--workdir "
    "--user --entrypoint --mount --platform --gpus --publish --memory --cpus --restart",
    "kubectl|oc|helm": "-n -o -l -c -f -p --namespace --context --kubeconfig --output --selector --set --values "
    "--replicas",
    "aws|gcloud|az|gsutil|heroku|fly|flyctl": "--region --profile --output --query --endpoint-url --project --zone "
    "--format "
    "--acl --exclude --include --resource-group -g -a --app",
    "kill|pkill|killall": "-s -u -P --signal",
    "crontab|journalctl": "-u",
    "nginx|pg_ctl": "-s -c -g -p -D -l",
    "useradd|usermod|adduser": "-s -d -g -G -u -c -p --shell --home --gecos",
}
# `-name` is one option to these, not four.
SINGLE_DASH = frozenset(_COMPILERS.split("|")).union(
    """go gofmt java javac mvn mvnw gradle gradlew terraform tofu ffmpeg convert magick openssl sqlite3 duckdb
    xcodebuild cmake kill pkill killall pwsh powershell pdftotext pdftoppm qemu-img xxd""".split()
)
# Options that name a file which the command writes.
OUTPUTS = {
    f"{_COMPILERS}|sort|iconv|pandoc|dot|genisoimage|gpg|age|go|psql": "-o --output",
    "openssl": "-out -keyout",
    "ssh-keygen|pg_dump": "-f --file",
    "unzip": "-d",
}
FORCING = {
    "git push": "-f --force --force-with-lease --force-if-includes --no-verify --mirror",
    "git commit": "-n --no-verify",
    "git merge|rebase": "--no-verify",
    "git checkout|switch|add|tag|branch|worktree|rm": "-f --force --discard-changes",
    "gh pr merge": "--admin",
    "pip|uv": "--break-system-packages",
    "npm|kubectl|helm": "--force",
    "terraform|tofu": "-auto-approve --auto-approve",
}
DRY_RUNS = "--dry-run --dryrun --dry --simulate --what-if --noop".split()
PICKS_CASES = (
    "-k -m -t -g -e -R -L -run --grep --filter --tests --testNamePattern --test-name-pattern --testPathPattern --spec "
    "--example --tag --lf --last-failed --deselect --ignore --onlyChanged --changed --testsuite --lib --doc "
    "--package -pl"
).split()
REWRITES = "--fix --write -w -i --in-place --autocorrect --auto-correct -A --apply --fix-only".split()
ONLY_CHECKS = "--check --diff --check-only -check --verify-no-changes --lint --test".split()


class Wrapper(NamedTuple):
    """A command that runs the command after its own options and `skips` operands."""

    valued: str = ""
    skips: int = 0


WRAPPERS = {
    "sudo|doas|pkexec": Wrapper("-u -g -h -p -C -D --user"),
    "runuser": Wrapper("-u -g"),
    "env|cross-env|dotenv": Wrapper("-u -C -e --unset"),
    "time|nohup|setsid|exec|command|builtin|unbuffer|caffeinate|busybox|fakeroot|chronic|ccache": Wrapper("-f -o"),
    "nice|ionice|stdbuf": Wrapper("-n -c -o -e -i"),
    "timeout|gtimeout": Wrapper("-s -k --signal --kill-after", 1),
    "taskset|chroot|flock|gosu|su-exec": Wrapper("-w", 1),
    "xargs|parallel": Wrapper("-n -I -P -L -d -a -s -j"),
    "watch": Wrapper("-n"),
    "sshpass": Wrapper("-p -f"),
    "strace|ltrace|xvfb-run, perf stat|record": Wrapper("-e -o -p -s"),
    "valgrind|c8|nyc": Wrapper(),
    "rtk, rtk proxy|test|lint|err|summary": Wrapper(),
    "mpirun|mpiexec": Wrapper("-n -np"),
    "npx|bunx|pnpx, npm|pnpm|yarn exec|dlx, bun x": Wrapper("-p --package"),
    "uvx, uv|poetry|pipenv|pdm|rye|pipx|pixi|hatch run, uv tool run": Wrapper(
        "-p --with --python --project --directory --extra --group --from --package --env-file --with-requirements"
    ),
    "conda|mamba|micromamba run": Wrapper("-n -p --name"),
    "coverage run": Wrapper("--source --rcfile --include --omit"),
    "bundle|opam|mise|asdf|composer|stack|cabal exec, xcrun, corepack": Wrapper(),
}
SHELLS = frozenset("bash sh zsh dash ksh ash fish".split())
