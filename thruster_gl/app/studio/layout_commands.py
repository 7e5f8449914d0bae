"""The selection and the editing commands of the nozzle editor. They need no window."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from thruster_gl.app.studio.document import Document
from thruster_gl.app.studio.layout_draft import LayoutDraft, NozzleDraft, create_nozzle_id
from thruster_gl.config.layout import parse_nozzle_value
from thruster_gl.limits import MAX_LAYOUT_NOZZLES

_FIRST_NOZZLE_SIZE = 0.5
_DIGIT_COUNT = 6  # Rounding hides the floating-point error of a reflection.
_SIDE_NAME = re.compile(r"(?<![a-z])(left|right|port|starboard)(?![a-z])")
_OPPOSITE_SIDES = {"left": "right", "right": "left", "port": "starboard", "starboard": "port"}


def normalize_angle(degrees: float) -> float:
    """Return the equivalent angle that is greater than -180 and at most 180."""
    return round(180 - (180 - degrees) % 360, _DIGIT_COUNT)


class LayoutCommands:
    """Edits the layout in a document. Edits are uncommitted, so a whole drag is one undo step.

    The mirror axis runs through `bounds_center` along the layout's facing. The twin of a nozzle is another
    nozzle whose offset, angle and size are exactly its mirror image.

    Attributes:
        selected_id: The ID of the selected nozzle, or None.
        edits_twin: Whether an edit of the selected nozzle is mirrored to its twin.
        bounds_center: The center of the visible part of the image, which is the default offset.
    """

    def __init__(self, document: Document[LayoutDraft]) -> None:
        self._document = document
        self.selected_id: int | None = None
        self.edits_twin = True
        self.bounds_center = (0.0, 0.0)

    @property
    def draft(self) -> LayoutDraft:
        """The current layout."""
        return self._document.draft

    @property
    def selected(self) -> NozzleDraft | None:
        """The selected nozzle, or None if there is none or it no longer exists."""
        return self.draft.get_nozzle(self.selected_id)

    @property
    def can_add(self) -> bool:
        """Whether the layout has fewer nozzles than the limit."""
        return len(self.draft.nozzles) < MAX_LAYOUT_NOZZLES

    @property
    def can_mirror(self) -> bool:
        """Whether `mirror_selected` would add a nozzle that does not exist yet."""
        selected = self.selected
        return self.can_add and selected is not None and not self._find_mirror_images(selected, self.draft)

    def get_offset(self, nozzle: NozzleDraft) -> tuple[float, float]:
        """Return the offset of `nozzle`, or the default if it has none."""
        return nozzle.offset or self.bounds_center

    def find_twin(self) -> NozzleDraft | None:
        """Return the nozzle that was the twin of the selected one before the edit, if `edits_twin` is set."""
        committed = self._document.undo_stack.committed
        selected = committed.get_nozzle(self.selected_id)
        mirror_images = self._find_mirror_images(selected, committed) if selected else []
        # A nozzle on the axis is its own mirror image.
        if not (self.edits_twin and mirror_images) or selected in mirror_images:
            return None
        return self.draft.get_nozzle(mirror_images[0].id)

    def set_draft(self, draft: LayoutDraft) -> None:
        """Replace the layout."""
        self._document.undo_stack.current = draft

    def add_nozzle(self, offset: tuple[float, float]) -> None:
        """Add and select a nozzle. It copies the size and the look of the selected one."""
        if self.can_add:
            template = self.selected or NozzleDraft(name="", size=_FIRST_NOZZLE_SIZE)
            name = self.draft.create_unique_name()
            nozzle = replace(template, id=create_nozzle_id(), name=name, offset=offset, angle=0.0)
            self._insert_nozzle(len(self.draft.nozzles), nozzle)

    def mirror_selected(self) -> None:
        """Add and select the twin of the selected nozzle."""
        if self.can_mirror and (selected := self.selected):
            name = self._get_twin_name(selected.name) or self.draft.create_unique_name()
            twin = replace(self._reflect_nozzle(selected), id=create_nozzle_id(), name=name)
            self._insert_nozzle(self.draft.nozzles.index(selected) + 1, twin)

    def delete_selected(self) -> None:
        """Delete the selected nozzle and its twin."""
        deleted = (self.selected, self.find_twin())
        nozzles = tuple(nozzle for nozzle in self.draft.nozzles if nozzle not in deleted)
        self.set_draft(replace(self.draft, nozzles=nozzles))

    def edit_selected(self, key: str, value: object) -> None:
        """Set one key of the selected nozzle and of its twin, or raise `ValueError` and change nothing."""
        selected = self.selected
        if not selected:
            return
        value = parse_nozzle_value(
            key, str(value) if isinstance(value, Path) else value, self._document.directory
        )
        if key == "name" and any(
            nozzle.name == value for nozzle in self.draft.nozzles if nozzle is not selected
        ):
            raise ValueError(f"name {value!r} is already in use")
        changes: dict[str, Any] = {key: value}
        edited = replace(selected, **changes)
        self.set_draft(self.draft.replace_nozzle(edited))
        if twin := self.find_twin():
            if key == "name":
                changes[key] = self._get_twin_name(edited.name) or twin.name
            else:
                changes[key] = getattr(self._reflect_nozzle(edited), key)
            self.set_draft(self.draft.replace_nozzle(replace(twin, **changes)))

    def revert_edit(self) -> None:
        """Discard the edit that is in progress."""
        self.set_draft(self._document.undo_stack.committed)

    def _insert_nozzle(self, index: int, nozzle: NozzleDraft) -> None:
        nozzles = self.draft.nozzles
        self.set_draft(replace(self.draft, nozzles=(*nozzles[:index], nozzle, *nozzles[index:])))
        self.selected_id = nozzle.id

    def _get_twin_name(self, name: str) -> str | None:
        """Return `name` with left and right swapped, or None if a nozzle already has that name."""
        twin_name = _SIDE_NAME.sub(lambda match: _OPPOSITE_SIDES[match[0]], name)
        return None if any(nozzle.name == twin_name for nozzle in self.draft.nozzles) else twin_name

    def _reflect_nozzle(self, nozzle: NozzleDraft) -> NozzleDraft:
        x, y = self.get_offset(nozzle)
        center_x, center_y = self.bounds_center
        if self.draft.facing in ("up", "down"):
            x = round(2 * center_x - x, _DIGIT_COUNT)
        else:
            y = round(2 * center_y - y, _DIGIT_COUNT)
        return replace(nozzle, offset=(x, y), angle=normalize_angle(-nozzle.angle))

    def _find_mirror_images(self, original: NozzleDraft, draft: LayoutDraft) -> list[NozzleDraft]:
        reflected = self._reflect_nozzle(original)
        return [
            nozzle
            for nozzle in draft.nozzles
            if self.get_offset(nozzle) == reflected.offset
            and normalize_angle(nozzle.angle) == reflected.angle
            and nozzle.size == reflected.size
        ]
