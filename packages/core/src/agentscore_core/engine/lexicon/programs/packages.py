"""Package managers."""

from agentscore_core.engine.lexicon.programs.row import NAMES, Row
from agentscore_core.model.vocabulary import Act, Topic

PACKAGE = Topic.PACKAGE
_SYSTEM = "apt|apt-get|aptitude|yum|dnf|microdnf|zypper|apk|brew|port|snap|flatpak|choco|winget|scoop|pkg"
_PYTHON = "pip|pip3|pipx|pipenv|poetry|pdm|uv|conda|mamba|micromamba|pixi|rye"
_NODE = "npm|pnpm|yarn|bun"
_OTHER = "gem|bundle|composer|cargo|opam|luarocks|cabal|stack|vcpkg|conan|nuget|pod|tlmgr|cpan"
_TOOLCHAINS = "rustup|nvm|pyenv|rbenv|asdf|mise|sdk|volta|elan"
_ANY = f"{_SYSTEM}|{_PYTHON}|{_NODE}|{_OTHER}|{_TOOLCHAINS}"

ROWS = (
    Row(f"{_ANY} install|add|reinstall|upgrade|update|require|i", Act.INSTALL, PACKAGE, NAMES),
    Row(
        f"{_PYTHON}|{_NODE} sync|ci|lock|up|link|dedupe|rebuild, apt|apt-get dist-upgrade|build-dep",
        Act.INSTALL,
        PACKAGE,
    ),
    Row(
        "uv pip|tool|python install|sync, go get|install, deno add|install, cpanm, playwright install",
        Act.INSTALL,
        PACKAGE,
        NAMES,
    ),
    Row(
        "dotnet add package, dotnet tool install, dart|flutter pub add|get|upgrade, yarn global add",
        Act.INSTALL,
        PACKAGE,
        NAMES,
    ),
    Row(
        "dpkg|rpm -i|--install|-U, pacman|yay -S, nix-env -i, rustup component|target add", Act.INSTALL, PACKAGE, NAMES
    ),
    Row(
        "go mod tidy|download|vendor, dotnet restore, mix deps.get, bundle|ensurepip, npm audit fix",
        Act.INSTALL,
        PACKAGE,
    ),
    Row("setup.py install|develop, conda|mamba|micromamba create, conda|mamba env create|update", Act.INSTALL, PACKAGE),
    Row(f"{_ANY} uninstall|remove|purge|erase|del|rm|autoremove|prune", Act.UNINSTALL, PACKAGE, NAMES),
    Row("uv pip|tool uninstall, dpkg -r|-P|--remove|--purge, rpm -e, pacman|yay -R", Act.UNINSTALL, PACKAGE, NAMES),
    Row("dotnet remove package, dart|flutter pub remove, conda|mamba env remove", Act.UNINSTALL, PACKAGE, NAMES),
    Row(f"{_ANY} list|ls|show|info|view|freeze|outdated|why|index|policy|doctor|which|root|prefix", Act.READ, PACKAGE),
    Row(
        "apt-cache|apt-file|dpkg|dpkg-query|rpm|pipdeptree, uv pip|python list|show|freeze|tree|find", Act.READ, PACKAGE
    ),
    Row(
        "pip|npm|yarn|conda|poetry config|cache|env|whoami, uv tree, rustup toolchain, brew services", Act.READ, PACKAGE
    ),
    Row("pip|npm|yarn|conda config set|unset|delete, npm pkg|version, poetry version", Act.EDIT, PACKAGE),
    Row("npm pkg get, pacman -Q, apt|apt-get install|upgrade|dist-upgrade|remove|autoremove -s", Act.READ, PACKAGE),
    Row("uv|npm|yarn|pip|composer cache clean|purge|clear, pnpm store prune", Act.DELETE, PACKAGE, NAMES),
    Row(f"{_ANY}|apt-cache search", Act.SEARCH, PACKAGE, NAMES),
    Row("apt|apt-get|apk|brew|opam update, yum|dnf makecache|check-update, cargo fetch", Act.DOWNLOAD, PACKAGE),
    Row("pip|apt|apt-get download|source", Act.DOWNLOAD, PACKAGE, NAMES),
    Row("conda|mamba|micromamba activate|deactivate, nvm use, opam env", Act.PLAN),
    Row("brew services start|restart", Act.START, Topic.SERVICE, NAMES),
    Row("brew services stop", Act.STOP, Topic.SERVICE, NAMES),
    Row(
        f"{_NODE}|poetry|uv|hatch|flit|pdm|cargo|deno|jsr|vsce|lerna|changeset|maturin publish",
        Act.PUBLISH,
        PACKAGE,
        risky=True,
    ),
    Row(
        "twine upload, gem|nuget push, dotnet nuget push, mix hex.publish, pod trunk push",
        Act.PUBLISH,
        PACKAGE,
        risky=True,
    ),
    Row(
        "dart|flutter pub publish, setup.py upload, goreleaser release, semantic-release",
        Act.PUBLISH,
        PACKAGE,
        risky=True,
    ),
    Row("npm unpublish, cargo|gem yank", Act.DELETE, PACKAGE, NAMES, risky=True),
    Row("npm deprecate, npm owner|dist-tag add|rm", Act.EDIT, PACKAGE, NAMES, risky=True),
    Row("huggingface-cli|hf download, ollama pull, kaggle datasets download", Act.DOWNLOAD, Topic.WEB, NAMES),
    Row("huggingface-cli|hf upload", Act.UPLOAD, Topic.WEB, NAMES, risky=True),
)


MANIFESTS = {
    **dict.fromkeys(("package.json", "package-lock.json", "yarn.lock", "pnpm-lock.yaml"), "npm yarn pnpm bun"),
    **dict.fromkeys(("pyproject.toml", "uv.lock", "poetry.lock"), "uv poetry pdm"),
    **dict.fromkeys(("cargo.toml", "cargo.lock"), "cargo"),
    **dict.fromkeys(("go.mod", "go.sum"), "go"),
    **dict.fromkeys(("gemfile", "gemfile.lock"), "bundle"),
    **dict.fromkeys(("composer.json", "composer.lock"), "composer"),
    **dict.fromkeys(("pubspec.yaml", "pubspec.lock"), "dart flutter"),
    "mix.lock": "mix",
}
