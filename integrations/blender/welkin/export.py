"""Writes a scene as a shot: the user's own file once, and the layout that it builds on each time."""

import json
import re
from pathlib import Path

import bpy

from .job import WelkinError

# Examples that have only a sky.
SKIES = (
    "cumulus",
    "cumulus_humilis",
    "cumulus_congestus",
    "cumulonimbus",
    "stratocumulus",
    "stratus",
    "altocumulus",
    "altostratus",
    "cirrus",
    "cirrocumulus",
    "afterglow",
    "moonlight",
)
SOLID_TYPES = {"MESH", "CURVE", "SURFACE", "META", "FONT"}
SHOT = """\
# Blender renews the camera, the set and the sky in the file below. Keys that you add here win, and are kept.
version: 1
scene: {layout}
"""


def folder_of(shot: Path) -> Path:
    """For all that the add-on writes beside a shot."""
    return shot.with_suffix(".blender")


def sky_path(shot: Path, sky: str) -> Path:
    return folder_of(shot) / f"{sky}.yaml"


def remove_camera(example: Path) -> None:
    text = re.sub(r"^camera:.*\n(?: .*\n)*", "", example.read_text(encoding="utf-8"), flags=re.MULTILINE)
    example.write_text(text, encoding="utf-8")


def write_shot(scene: bpy.types.Scene, shot: Path, sky: str) -> None:
    folder = folder_of(shot)
    layout = json.dumps(f"{folder.name}/layout.yaml", ensure_ascii=False)
    if shot.exists() and "layout.yaml" not in shot.read_text(encoding="utf-8", errors="replace"):
        raise WelkinError(f"{shot} is another shot; choose a new name, or add `scene: {layout}` to it")
    if scene.camera is None or scene.camera.type != "CAMERA" or scene.camera.data.type not in ("PERSP", "ORTHO"):
        raise WelkinError("the scene needs a perspective or an orthographic camera")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "camera.usda").write_text(camera_layer(scene), encoding="utf-8")
    objects = []
    if any(thing.type in SOLID_TYPES or thing.is_instancer for thing in scene.objects if not thing.hide_render):
        write_set(folder / "set.usdc")
        objects.append({"name": "set", "file": "set.usdc", "scale": scene.unit_settings.scale_length})
    render = scene.render
    keys = {
        "version": 1,
        "scene": sky_path(shot, sky).name,
        "frames": f"{scene.frame_start}-{scene.frame_end}",
        "fps": round(render.fps / render.fps_base, 3),
        "render.size": [
            side * render.resolution_percentage // 100 for side in (render.resolution_x, render.resolution_y)
        ],
        "render.pixel_aspect": render.pixel_aspect_x / render.pixel_aspect_y,
        "camera": {"file": "camera.usda", "shutter_deg": 360 * min(shutter_frames(scene), 1)},
        "objects": objects,
    }
    lines = (f"{key}: {json.dumps(value)}\n" for key, value in keys.items())
    (folder / "layout.yaml").write_text("# Blender writes this again at each export.\n" + "".join(lines))
    if not shot.exists():
        shot.write_text(SHOT.format(layout=layout), encoding="utf-8")


def shutter_frames(scene: bpy.types.Scene) -> float:
    return float(scene.render.motion_blur_shutter) if scene.render.use_motion_blur else 0.0


def write_set(path: Path) -> None:
    """Without what the add-on brought back, which would shade the set twice."""
    own = [thing for thing in bpy.context.scene.objects if "welkin" in thing and not thing.hide_render]
    try:
        for thing in own:
            thing.hide_render = True
        bpy.ops.wm.usd_export(
            filepath=str(path),
            export_animation=True,
            export_cameras=False,
            export_lights=False,
            export_armatures=False,
            export_shapekeys=False,
            export_subdivision="TESSELLATE",
            convert_world_material=False,
            use_instancing=True,
            overwrite_textures=True,
        )
    finally:
        for thing in own:
            thing.hide_render = False


def camera_layer(scene: bpy.types.Scene) -> str:
    """USD's text, with a sample on each frame, and on one more at either end for the shutter."""
    camera, now, render = scene.camera, scene.frame_current, scene.render
    samples: dict[str, list[str]] = {}
    try:
        for frame in range(scene.frame_start - 1, scene.frame_end + 2):
            scene.frame_set(frame)
            for name, value in camera_attributes(scene, camera).items():
                samples.setdefault(name, []).append(f"{frame}: {value!r}")
    finally:
        scene.frame_set(now)
    projection = "orthographic" if camera.data.type == "ORTHO" else "perspective"
    lines = [
        "#usda 1.0",
        "(",
        '    upAxis = "Z"',
        f"    metersPerUnit = {scene.unit_settings.scale_length!r}",
        f"    timeCodesPerSecond = {render.fps / render.fps_base!r}",
        ")",
        'def Camera "Camera" {',
        f'    token projection = "{projection}"',
        '    uniform token[] xformOpOrder = ["xformOp:transform"]',
        *(f"    {name}.timeSamples = {{{', '.join(keys)}}}" for name, keys in samples.items()),
        "}",
    ]
    return "\n".join(lines) + "\n"


def camera_attributes(scene: bpy.types.Scene, camera: bpy.types.Object) -> dict[str, object]:
    lens, render = camera.data, scene.render
    aspect = render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    # USD measures a lens in tenths of the scene's unit.
    tenths_per_mm = 0.01 / scene.unit_settings.scale_length
    sensor_mm = lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
    side = 10 * lens.ortho_scale if lens.type == "ORTHO" else sensor_mm * tenths_per_mm
    fits_height = lens.sensor_fit == "VERTICAL" or (lens.sensor_fit == "AUTO" and aspect < 1)
    width = side * aspect if fits_height else side
    focus = lens.dof.focus_distance
    if lens.dof.focus_object is not None:
        offset = lens.dof.focus_object.matrix_world.translation - camera.matrix_world.translation
        focus = abs(offset.dot(camera.matrix_world.col[2].xyz.normalized()))
    return {
        "matrix4d xformOp:transform": tuple(tuple(column) for column in camera.matrix_world.col),
        "float focalLength": lens.lens * tenths_per_mm,
        "float horizontalAperture": width,
        "float verticalAperture": width / aspect,
        "float horizontalApertureOffset": lens.shift_x * side,
        "float verticalApertureOffset": lens.shift_y * side,
        "float focusDistance": focus,
        "float fStop": lens.dof.aperture_fstop if lens.dof.use_dof else 0.0,
    }
