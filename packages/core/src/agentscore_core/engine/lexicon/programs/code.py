"""Interpreters, compilers, build tools, test runners and linters."""

from agentscore_core.engine.lexicon.programs.row import PATHS, SOME_PATHS, SOURCES, Row
from agentscore_core.model.vocabulary import Act, Topic


def _tests(commands: str) -> Row:
    return Row(commands, Act.TEST, Topic.TEST, reader="tests")


def _lint(commands: str, topic: Topic = Topic.LINT) -> Row:
    return Row(commands, Act.LINT, topic, reader="lint")


def _formatter(commands: str) -> Row:
    """Rewrites files unless told only to check."""
    return Row(commands, Act.LINT, Topic.LINT, reader="formatter")


def _build(commands: str) -> Row:
    return Row(commands, Act.BUILD, Topic.BUILD, SOURCES)


ROWS = (
    Row("python|python3|pypy|py|ipython|node|nodejs|tsx|ts-node|deno|ruby|perl|php|lua", Act.RUN, reader="interpreter"),
    Row("luajit|Rscript|R|julia|java|scala|groovy|kotlin|elixir|escript|runghc|ocaml", Act.RUN, reader="interpreter"),
    Row("tclsh|expect|racket|guile|sbcl|swipl|octave|osascript|pwsh|powershell", Act.RUN, reader="interpreter"),
    Row("bash|sh|zsh|dash|ksh|fish|ash|source|.", Act.RUN, reader="interpreter"),
    Row("go|cargo|swift|dotnet|dart|flutter|deno|zig|stack|cabal|nim|mix run, dune exec", Act.RUN, reader="script"),
    Row("torchrun|coqtop|gdb|lldb|pdb|jupyter|papermill|hyperfine|ab|wrk|k6|locust", Act.RUN, reader="script"),
    Row(
        "make|gmake|ninja|gradle|gradlew|mvn|mvnw|ant|sbt|scons|lein|xcodebuild", Act.BUILD, Topic.BUILD, reader="tasks"
    ),
    Row("just|task|rake|invoke|poe|nx|turbo|grunt|gulp|mage|lerna|tox|nox", Act.RUN, reader="tasks"),
    Row("mise run|r, moon run", Act.RUN, reader="tasks"),
    Row("npm|pnpm|yarn|bun|composer run|run-script, deno task, yarn|pnpm|bun", Act.RUN, reader="tasks"),
    Row("make|gmake|ninja -n|-q|--just-print, just|task|tox|nox -l|--list", Act.READ),
    _tests("pytest|py.test|unittest|doctest|nose2|nosetests|behave|robot|trial|jest|vitest|mocha|ava|jasmine|karma"),
    _tests("dbt test|build, qunit|elm-test|uvu|testem|wdio|nightwatch|testcafe|shunit2|luaunit, rebar3 eunit|ct"),
    _tests("tap|tape|rspec|cucumber|minitest|phpunit|pest|behat|ctest|bats|prove|busted|gotestsum|ginkgo|newman"),
    _tests("vitest|cypress run, node|tsx --test, npm|pnpm|yarn|bun test|t, cargo nextest|tarpaulin|llvm-cov|t"),
    _tests("cargo nextest run, playwright|go|cargo|deno|dotnet|swift|dart|flutter|mix|zig|stack|cabal|meson test"),
    _tests("bazel|bazelisk|rails|artisan|manage.py|django-admin|django|setup.py|hatch|ng|react-scripts test"),
    _tests("forge|hardhat|composer|helm|terraform|molecule|lake test, dune test|runtest, crystal spec, zig build test"),
    Row("pytest --collect-only|--co|--fixtures|--markers, jest --listTests, ctest -N, go test -list", Act.READ),
    Row(
        "playwright test --list, vitest list, dotnet test --list-tests|-t, rspec --dry-run, phpunit --list-tests",
        Act.READ,
    ),
    Row("coverage report|html|xml|json, gcov|lcov|genhtml|gcovr, go tool", Act.READ, Topic.TEST),
    _lint("ruff|flake8|pylint|pyflakes|pycodestyle|pydocstyle|bandit|vulture|codespell|lint-imports|deptry|radon"),
    _lint("eslint|stylelint|oxlint|jshint|standard|xo|knip|htmlhint|markdownlint|vale|yamllint|jsonlint|actionlint"),
    _lint("shellcheck|hadolint|rubocop|standardrb|brakeman|phpcs|staticcheck|golint|golangci-lint|revive|gosec"),
    _lint("govulncheck|cppcheck|clang-tidy|cpplint|swiftlint|ktlint|detekt|checkstyle|luacheck|hlint|tflint|tfsec"),
    _lint("checkov|ansible-lint|cfn-lint|semgrep|trivy|grype|snyk|gitleaks|trufflehog|pip-audit|safety|lychee|typos"),
    _lint("py_compile|compileall|prettier|gofmt|goimports|gofumpt|clang-format|shfmt|yapf|autopep8|autoflake|biome"),
    _lint(
        "ruff check, biome check|lint|ci|format, go vet, cargo clippy|audit|deny, deno|next|ng|helm|buf|sqlfluff lint"
    ),
    _lint("pre-commit|prek|golangci-lint run, pre-commit, npm|pnpm|yarn|composer|bundle audit, mix credo"),
    _lint("terraform|tofu|packer|composer validate, manage.py|twine|pip check, nginx|sshd|apachectl|apache2ctl -t"),
    _lint("apachectl|apache2ctl configtest, visudo -c, bash|sh|zsh -n, node -c|--check, ruby -c, php -l, perl -c"),
    _lint("mypy|dmypy|pyright|basedpyright|pytype|pyre|ty|pyrefly|flow|svelte-check|phpstan|psalm", Topic.TYPES),
    _lint("ty|pyrefly|cargo|deno|flow check, dart|flutter analyze, mix dialyzer, srb tc", Topic.TYPES),
    Row("tsc|tsgo|vue-tsc", Act.BUILD, Topic.BUILD, SOURCES, also=Topic.TYPES),
    _lint("tsc|tsgo|vue-tsc --noEmit", Topic.TYPES),
    _formatter("black|isort|rustfmt|stylua|swiftformat|scalafmt|pyupgrade|pint|php-cs-fixer|phpcbf|mdformat"),
    _formatter("ruff|dart|mix|dotnet format, go|cargo|deno|terraform|tofu|zig|dprint|forge fmt, cargo|sqlfluff fix"),
    Row("pre-commit install|autoupdate", Act.INSTALL),
    Row("gcc|g++|cc|c++|clang|clang++|tcc|gfortran|nvcc|rustc|cobc|ghc|swiftc|ocamlopt", Act.BUILD, reader="compiler"),
    Row("ocamlc|as|ld|nasm|emcc|mpicc|fpc|gnatmake", Act.BUILD, reader="compiler"),
    _build("javac|kotlinc|scalac|csc|coqc|lean|cython|cythonize|protoc|grpc_tools.protoc|bison|flex|solc|erlc|sass"),
    _build(
        "cmake|meson|configure|autoconf|autoreconf|automake|autogen.sh|qmake|msbuild|coq_makefile|build|pyinstaller"
    ),
    _build("webpack|rollup|esbuild|parcel|tsup|babel|swc|tailwindcss|sphinx-build|doxygen|hugo|typedoc"),
    _build("pdflatex|xelatex|lualatex|latexmk|bibtex|tectonic, typst|mix|deno|nim|meson compile, nim c"),
    _build("go|cargo|swift|dotnet|flutter|zig|stack|cabal|dune|lake|bazel|bazelisk|forge|bun|crystal|wasm-pack build"),
    _build("vite|next|nuxt|astro|ng|gatsby|react-scripts|mkdocs|jekyll|mdbook|uv|poetry|hatch|pdm|flit|gem build"),
    _build("maturin|nix build, maturin develop, cargo doc|b, go generate, dotnet publish|pack, npm|pnpm|yarn pack"),
    _build("setup.py build|build_ext|sdist|bdist_wheel, pip wheel, prisma generate"),
    Row("cmake --install", Act.INSTALL, Topic.PACKAGE),
    Row("cargo|go|dotnet|flutter|dune|bazel|setup.py clean", Act.DELETE, Topic.BUILD),
    Row("venv|virtualenv, uv venv, cargo new|init", Act.CREATE, Topic.FILE, PATHS),
    Row("npm|pnpm|yarn|bun|uv|poetry|dotnet|rails|ng|flutter init|create|new, go mod init", Act.CREATE, Topic.FILE),
    Row("django-admin|manage.py startproject|startapp, rails|ng generate|g", Act.CREATE, Topic.FILE),
    Row(
        "go list|env|doc, cargo tree|metadata, pydoc|pkg-config|python-config|tldr|man|info", Act.READ, None, SOME_PATHS
    ),
    Row(
        "http.server|uvicorn|gunicorn|hypercorn|http-server|serve|nodemon|vite|puma|websockify",
        Act.START,
        Topic.SERVICE,
    ),
    Row("pypi-server|pypiserver|qemu-system-x86_64|qemu-system-i386|qemu-system-aarch64", Act.START, Topic.SERVICE),
    Row("flask|streamlit|fastapi run, manage.py runserver, rails server|s, php -S", Act.START, Topic.SERVICE),
    Row("next|nuxt|astro|fastapi dev, npm|next start, mkdocs|jekyll|hugo|ng|artisan serve", Act.START, Topic.SERVICE),
)

# What the words in a task's or script's name mean: `npm run test:unit`, `make lint`, `./deploy.sh`.
TASK_WORDS = (
    Row("test|tests|spec|specs|e2e|unittest|unittests|runtests|selftest|coverage|verify|py", Act.TEST, Topic.TEST),
    Row("lint|linter|linting|vet|check|checks|style|analyze|audit|validate|format|fmt", Act.LINT, Topic.LINT),
    Row("typecheck|types|type|typing|tsc", Act.LINT, Topic.TYPES),
    Row("build|all|compile|package|assemble|bundle|dist|docs|release|debug|jar|world|opt", Act.BUILD, Topic.BUILD),
    Row("install|deps|bootstrap", Act.INSTALL, Topic.PACKAGE),
    Row("uninstall", Act.UNINSTALL, Topic.PACKAGE),
    Row("clean|distclean", Act.DELETE, Topic.BUILD),
    Row("deploy|publish", Act.PUBLISH, risky=True),
    Row("start|dev|serve|server|preview|watch|restart", Act.START, Topic.SERVICE),
    Row("stop", Act.STOP, Topic.SERVICE),
    Row("migrate|seed", Act.EDIT, Topic.DATABASE),
    Row("help|list|status|info|version", Act.READ),
)
CHECK_MEANS_TESTS = frozenset("make gmake ninja gradle gradlew".split())
TEST_FILE_WORDS = frozenset("test tests spec specs unittest unittests runtests selftest testsuite".split())
PREPARATION_WORDS = frozenset("gen generate make create setup build prepare write fix add update convert".split())
WHOLE_SUITE = frozenset(". ... test tests spec specs src lib __tests__ discover run all testing".split())
WHOLE_SUITE_SCRIPT_WORDS = TEST_FILE_WORDS | {"run", "all", "ci"}

LANGUAGES = {
    **dict.fromkeys("python pypy py ipython".split(), "python"),
    **dict.fromkeys("node nodejs tsx ts-node deno bun".split(), "javascript"),
    **{name: name for name in ("ruby", "perl", "php")},
    **dict.fromkeys(("R", "Rscript"), "r"),
}
