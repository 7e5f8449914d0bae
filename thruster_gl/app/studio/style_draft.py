"""The editable form of a style file: a style, and the name of the preset that it is based on."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, override

from thruster_gl import BurstStyle, FlameStyle, TrailStyle
from thruster_gl.app.studio.draft import Draft, TomlValues
from thruster_gl.app.studio.toml_writer import simplify_number, update_keys
from thruster_gl.config.base import Style
from thruster_gl.config.validators import GradientValidator, OptionalColorValidator
from thruster_gl.core.datatypes import RGB
from thruster_gl.core.validation import is_number

STYLE_CLASSES: tuple[type[Style], ...] = (FlameStyle, TrailStyle, BurstStyle)


@dataclass(frozen=True)
class StyleDraft(Draft):
    """A flame, trail or burst style that is being edited.

    Attributes:
        base: The lowercase name of the preset that supplies the fields which the file omits.
        style: The complete style.
    """

    base: str
    style: Style

    @classmethod
    def from_dict(cls, style_class: type[Style], values: TomlValues) -> Self:
        """Create a draft from the keys of a style file, or raise `ValueError` as `Style.load` does."""
        style = style_class.from_dict(values)
        return cls(values.get("base", next(iter(style_class.presets))).lower(), style)

    @classmethod
    def find_candidates(cls, values: TomlValues) -> list[Self]:
        """Return a draft for each style class that accepts `values`. Without `base` there may be several."""
        candidates = []
        for style_class in STYLE_CLASSES:
            try:
                candidates.append(cls.from_dict(style_class, values))
            except ValueError:
                continue
        return candidates

    @property
    @override
    def kind(self) -> str:
        return self.style.kind

    @property
    def preset(self) -> Style:
        """The preset that `base` names."""
        preset: Style = self.style.presets[self.base]
        return preset

    @property
    def overrides(self) -> dict[str, Any]:
        """The values of the fields that differ from the preset."""
        return _diff_styles(self.style, self.preset)

    def replace_fields(self, values: Mapping[str, object]) -> Self:
        """Return a copy with the given style fields changed, or raise `ValueError` if a value is invalid."""
        changes: dict[str, Any] = dict(values)
        return replace(self, style=replace(self.style, **changes))

    @override
    def parse_candidates(self, values: TomlValues, directory: Path) -> list[Self]:
        # With no candidate, parse as the closest class again to raise its validation error.
        return self.find_candidates(values) or [self.from_dict(self._guess_style_class(values), values)]

    @override
    def create_fallback(self, values: TomlValues, directory: Path) -> Self:
        style_class = self._guess_style_class(values)
        base = str(values.get("base")).lower()
        return self.from_dict(style_class, {"base": base} if base in style_class.presets else {})

    @override
    def merge_changes(self, remote: Self, ancestor: Self) -> tuple[Self, set[str]]:
        if not self.kind == remote.kind == ancestor.kind:
            return self, {"base"}
        local_edits = _diff_styles(self.style, ancestor.style)
        remote_edits = _diff_styles(remote.style, ancestor.style)
        conflicting_keys = {
            name for name, value in local_edits.items() if remote_edits.get(name, value) != value
        }
        if len({self.base, remote.base, ancestor.base}) == 3:
            conflicting_keys.add("base")
        base = remote.base if self.base == ancestor.base else self.base
        return replace(remote, base=base).replace_fields(local_edits), conflicting_keys

    @override
    def copy_values(self, source: Self, keys: Collection[str]) -> Self:
        if "base" in keys or source.kind != self.kind:
            return source
        return self.replace_fields({name: getattr(source.style, name) for name in keys})

    @override
    def update_toml(self, text: str, old_values: TomlValues, saved: Self, directory: Path) -> str:
        overrides = self.overrides
        values: dict[str, object] = {}
        if "base" in old_values or not text or self.find_candidates(overrides) != [self]:
            is_same_base = str(old_values.get("base")).lower() == self.base
            values["base"] = old_values["base"] if is_same_base else self.base
        for name in overrides:
            values[name] = self._encode_field(name, old_values.get(name))
        return update_keys(text, values, leading_keys=["base"])

    def _guess_style_class(self, values: TomlValues) -> type[Style]:
        """Return the class that invalid `values` match best: by `base`, by key count, or the current one."""
        base = str(values.get("base")).lower()

        def compute_score(style_class: type[Style]) -> tuple[bool, int, bool]:
            known_key_count = len(values.keys() & style_class.get_field_specs())
            return base in style_class.presets, known_key_count, style_class.kind == self.kind

        return max(STYLE_CLASSES, key=compute_score)

    def _encode_field(self, name: str, old_value: object) -> object:
        """Return the TOML value of a field, in the notation of `old_value`, which is None for a new key."""
        validator = self.style.get_field_specs()[name].validator
        value = getattr(self.style, name)
        if old_value is not None and self._is_equivalent(name, old_value):
            return old_value
        if isinstance(validator, OptionalColorValidator):
            return self._encode_colors(name, [value] if value else [], old_value)
        if isinstance(validator, GradientValidator):
            return self._encode_colors(name, value, old_value)
        if isinstance(value, tuple):
            return [simplify_number(element) for element in value]
        return simplify_number(value)

    def _encode_colors(self, name: str, colors: Collection[RGB], old_value: object) -> object:
        """Encode colors as channel arrays if `old_value` used them, and otherwise as "#rrggbb"."""
        first_old_color = old_value
        if isinstance(old_value, list) and old_value and not is_number(old_value[0]):
            first_old_color = old_value[0]
        was_color_list = first_old_color is not old_value
        uses_channel_arrays = isinstance(first_old_color, list) and bool(first_old_color)
        encoded = [list(color) if uses_channel_arrays else f"#{bytes(color).hex()}" for color in colors]
        if encoded and not was_color_list and self._is_equivalent(name, encoded[0]):
            return encoded[0]  # A single color is the short form of a uniform gradient.
        return encoded

    def _is_equivalent(self, name: str, toml_value: object) -> bool:
        """Return whether `toml_value` parses to the current value of the field `name`."""
        validator = self.style.get_field_specs()[name].validator
        try:
            return bool(validator(name, toml_value) == getattr(self.style, name))
        except ValueError:  # The file holds another style class that has a field with this name.
            return False


DEFAULT_DRAFT = StyleDraft.from_dict(FlameStyle, {})


def _diff_styles(style: Style, reference: Style) -> dict[str, Any]:
    """Return the field values of `style` that differ from those of `reference`."""
    values = {name: getattr(style, name) for name in style.get_field_specs()}
    return {name: value for name, value in values.items() if value != getattr(reference, name)}
