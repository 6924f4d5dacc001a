"""The settings for sessions of many projects: each is held to its own project's, as the hook holds it."""

from dataclasses import dataclass, field
from pathlib import Path

from agentscore_cli.audit.cache import digest
from agentscore_core import Config
from agentscore_core.config_file import load_config, settings_file
from agentscore_core.model.rule_files import RuleFile
from agentscore_core.support.home import home


@dataclass(frozen=True, slots=True)
class Settings:
    given: Config | None  # by --config, in place of every project's
    rule_files: list[RuleFile]  # by --rules, on top of them
    _known: dict[Path | None, tuple[Config, str]] = field(default_factory=dict)

    def of(self, folder: Path | None) -> Config:
        """Raises `ConfigError`."""
        return self._load(folder)[0]

    def digest_of(self, folder: Path | None) -> str:
        return self._load(folder)[1]

    def _load(self, folder: Path | None) -> tuple[Config, str]:
        if folder not in self._known:
            file = None if self.given else settings_file(folder or home())
            config = load_config(file) if file else self.given or Config()
            config = config.model_copy(update={"rule_files": [*config.rule_files, *self.rule_files]})
            self._known[folder] = config, config_digest(config)
        return self._known[folder]


def config_digest(config: Config) -> str:
    """Dismissals are applied to a finished result, so they are no reason to score again."""
    return digest(config.model_dump(mode="json", exclude={"dismissed"}))
