"""All that the user says about a report's appearance."""

from dataclasses import dataclass

from reportgen.config.report import ReportConfig
from reportgen.report.assets import Assets, asset_name, data_url


@dataclass(frozen=True)
class Look:
    title: str | None
    settings: ReportConfig
    assets: Assets

    def embedded(self, key: str) -> str | None:
        """The `logo` or the `font` as a data URL."""
        path = getattr(self.settings, key)
        return path and data_url(path, self.assets[asset_name(key, path)])

    @property
    def outlines(self) -> bytes | None:
        path = self.settings.outlines
        return self.assets[asset_name("outlines", path)] if path else None

    @property
    def template(self) -> str | None:
        """The name of the user's template among the assets."""
        return self.settings.template and asset_name("template", self.settings.template)

    @property
    def has_pages(self) -> bool:
        """Whether any format shows the sections, as all do but the data files."""
        return set(self.settings.formats) != {"json"}
