"""Copies the transforms of attached sprites into the attachment table, in bulk where that is possible.

A `SpriteList` keeps float32 arrays of its sprites' data, which numpy reads without a Python loop. A sprite is
read individually if it is in no list, if its list has few attached sprites, or if it is far from the origin.
"""

from collections.abc import Iterable

import numpy as np
from arcade import BasicSprite

from thruster_gl.arcade.attachments import Attachment, AttachmentRegistry
from thruster_gl.arcade.internals import (
    AnySpriteList,
    has_current_size,
    read_list_appearance,
    read_list_transforms,
    read_transforms,
)
from thruster_gl.arcade.sprite_list_tracker import TrackedList
from thruster_gl.core.array_ops import select_rows
from thruster_gl.core.ops import BatchIndex
from thruster_gl.core.table import find_rows, rows_to_index
from thruster_gl.simulation.simulation import Simulation

MIN_BULK_COUNT = 32
"""A list with fewer attachments is faster to read one sprite at a time."""

_MIN_BULK_FRACTION = 0.005  # of the list's sprites, since a bulk read compares all their sizes and colors
_MAX_FLOAT32_COORDINATE = 2.0**17  # beyond this, the rounding error would be visible in the velocity


class _ListSource:
    """The attachments whose transforms are in the arrays of one list."""

    def __init__(self) -> None:
        self.attachments: dict[int, Attachment] = {}
        self.index: BatchIndex | None = None  # their rows; None if out of date
        self.appearance: tuple[bytes, bytes] | None = (
            None  # sizes and colors at the last read, if it was in bulk
        )


class SpriteReader:
    """Reads the sprites of all active attachments."""

    def __init__(self, simulation: Simulation, registry: AttachmentRegistry) -> None:
        """Create a reader that writes to the table of `registry`."""
        self._simulation = simulation
        self._registry = registry
        self._table = registry.table
        self._unlisted: dict[int, Attachment] = {}
        self._sources: dict[TrackedList, _ListSource] = {}

    def update_read_source(self, attachment: Attachment, sprite: BasicSprite) -> None:
        """Select how to read the sprite, after a change to its lists or its size."""
        row = attachment.row
        tracked = attachment.lists[0] if attachment.lists else None
        if tracked is not None and (sprites := tracked.reference()) is not None:
            slot = sprites.sprite_slot[sprite]
            self._table.scalar_view.slot[row] = slot
            self._table.scalar_view.sprite_size[row] = complex(attachment.width, attachment.height)
            if not has_current_size(sprites, slot, sprite):
                tracked = None
        if tracked is not attachment.source_list:
            self.clear_read_source(attachment)
            attachment.source_list = tracked
        if tracked is None:
            self._unlisted[row] = attachment
            return
        source = self._sources.get(tracked) or self._sources.setdefault(tracked, _ListSource())
        if row not in source.attachments:
            source.attachments[row] = attachment
            self._table.scalar_view.source_id[row] = id(tracked)
            source.index = None
        if source.appearance:
            source.appearance = (b"", b"")

    def clear_read_source(self, attachment: Attachment) -> None:
        """Stop reading the sprite of a removed or inactive attachment."""
        self._unlisted.pop(attachment.row, None)
        if (tracked := attachment.source_list) is not None:
            attachment.source_list = None
            self._table.scalar_view.source_id[attachment.row] = 0
            source = self._sources[tracked]
            del source.attachments[attachment.row]
            source.index = None
            if not source.attachments:
                del self._sources[tracked]

    def read_sprites(self) -> list[Attachment]:
        """Read every transform, and return the attachments whose sprites must be read in full.

        Those are the sprites with an invalid transform, or with a new size, texture or color. In a bulk read,
        a new alpha is applied here instead.
        """
        changed = self.read_sprites_individually(self._unlisted.values()) if self._unlisted else []
        for tracked, source in self._sources.items():
            count = len(source.attachments)
            sprites = tracked.reference() if count >= MIN_BULK_COUNT else None
            if sprites is not None and count >= len(sprites.sprite_list) * _MIN_BULK_FRACTION:
                changed += self._read_list_arrays(tracked, sprites, source)
            elif source.appearance:  # a bulk read leaves the cached size and color stale
                source.appearance = None
                self.read_sprites_individually(source.attachments.values())
                changed += source.attachments.values()
            else:
                changed += self.read_sprites_individually(source.attachments.values())
        return changed

    def read_sprites_individually(self, attachments: Iterable[Attachment]) -> list[Attachment]:
        """Read the sprites of `attachments` one at a time. The result is that of `read_sprites`."""
        return read_transforms(
            attachments, self._table.byte_views["center"].cast("d"), self._table.scalar_view.angle
        )

    def _read_list_arrays(
        self, tracked: TrackedList, sprites: AnySpriteList, source: _ListSource
    ) -> list[Attachment]:
        table = self._table
        if source.index is None:
            source.index = rows_to_index(find_rows(table.source_id[: table.row_count] == id(tracked)))
        index = source.index
        transforms = read_list_transforms(sprites, table.slot[index])
        centers = transforms.view(np.complex64)[::2]
        angles = transforms[3::4]
        changed = []
        magnitudes = abs(transforms)
        if (
            magnitudes.item(magnitudes.argmax()) < _MAX_FLOAT32_COORDINATE
        ):  # false for NaN, which argmax selects
            table.center[index] = centers
            table.angle[index] = angles
        else:
            is_precise = (magnitudes < _MAX_FLOAT32_COORDINATE).view(np.uint32) == 0x01010101
            table.center[index] = np.where(is_precise, centers, table.center[index])
            table.angle[index] = np.where(is_precise, angles, table.angle[index])
            changed = self.read_sprites_individually(
                map(source.attachments.__getitem__, select_rows(index, ~is_precise).tolist())
            )

        appearance = read_list_appearance(sprites)
        if appearance != source.appearance:
            source.appearance = appearance
            sizes = np.frombuffer(appearance[0], np.complex64).take(table.slot[index])
            colors = np.frombuffer(appearance[1], np.uint32).take(table.slot[index])
            changed += map(
                source.attachments.__getitem__, select_rows(index, sizes != table.sprite_size[index]).tolist()
            )
            alphas = colors >> 24
            alpha_changed_rows = select_rows(index, alphas != table.sprite_alpha[index])
            table.sprite_alpha[index] = alphas
            self._simulation.thrusters.opacity[index] = alphas * table.opacity_factor[index] + 0.5
            self._simulation.dirty_rows.mark_rows(alpha_changed_rows)
        return changed
