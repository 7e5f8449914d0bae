"""Run `thruster-gl studio`, and write its widget rectangles, text and progress bars to a JSON file.

Usage: python studio_probe.py STATE_FILE [STUDIO_ARGUMENT]

It only observes, so that tests can aim real mouse events at widgets by name. A widget's name is its ImGui
label without icons and `#`, after the enclosing IDs that do not start with `#`: "reach/slider", "Save as".

Software rasterization is most of a frame's time, so it is on only while the file STATE_FILE.capture exists.
"""

import ctypes
import json
import sys
from contextlib import contextmanager
from pathlib import Path

from imgui_bundle import imgui, imgui_ctx, immapp

from thruster_gl.app.cli import main

WIDGET_FUNCTIONS = (
    "begin_combo",
    "button",
    "checkbox",
    "color_edit3",
    "image",
    "input_int",
    "input_text",
    "input_text_with_hint",
    "invisible_button",
    "selectable",
    "slider_float",
)
TEXT_FUNCTIONS = ("text", "text_colored", "text_disabled", "text_wrapped")
GL_RASTERIZER_DISCARD = 0x8C89

gl = ctypes.CDLL("libGL.so.1")
state_path = Path(sys.argv[1])
state = {"frame": 0, "last_input_frame": 0, "is_rasterized": True, "widgets": {}, "text": [], "bars": []}
id_stack = []


def record_widget(function):
    def wrapper(label, *arguments, **options):
        result = function(label, *arguments, **options)
        name = label.split("###")[-1] if isinstance(label, str) else "image"
        name = name.replace("##", " ").encode("ascii", "ignore").decode().strip()
        top_left = imgui.get_item_rect_min()
        bottom_right = imgui.get_item_rect_max()
        state["widgets"]["/".join([*id_stack, name])] = [*top_left, *bottom_right]
        return result

    return wrapper


def record_argument(function, state_key, argument_index):
    def wrapper(*arguments):
        state[state_key].append(arguments[argument_index])
        return function(*arguments)

    return wrapper


def record_id(push_id):
    @contextmanager
    def wrapper(identifier):
        parent_depth = len(id_stack)
        if not identifier.startswith("#"):
            id_stack.append(identifier)
        with push_id(identifier):
            yield
        del id_stack[parent_depth:]

    return wrapper


def write_state():
    if imgui.get_current_context().input_events_trail.size():  # ImGui spreads queued events over frames
        state["last_input_frame"] = state["frame"]
    temporary_path = state_path.with_suffix(".tmp")
    temporary_path.write_text(json.dumps(state))
    temporary_path.replace(state_path)
    state.update(frame=state["frame"] + 1, widgets={}, text=[], bars=[])
    state["is_rasterized"] = state_path.with_suffix(".capture").exists()
    (gl.glDisable if state["is_rasterized"] else gl.glEnable)(GL_RASTERIZER_DISCARD)


def write_state_after_each_frame(run):
    def wrapper(params):
        params.callbacks.after_swap = write_state
        run(params)

    return wrapper


for function_name in WIDGET_FUNCTIONS:
    setattr(imgui, function_name, record_widget(getattr(imgui, function_name)))
for function_name in TEXT_FUNCTIONS:
    setattr(imgui, function_name, record_argument(getattr(imgui, function_name), "text", -1))
imgui.progress_bar = record_argument(imgui.progress_bar, "bars", 0)
imgui_ctx.push_id = record_id(imgui_ctx.push_id)
immapp.run = write_state_after_each_frame(immapp.run)
main(["studio", *sys.argv[2:]])
