"""Builds the world, the sun and the clouds' shadows from a rendered sky."""

import math
from collections.abc import Iterable

import bpy
from mathutils import Vector

from .sky import SHADOW_REACH_M, Sky

# The sheet that casts the shadows lies this far above the highest object, and reaches far enough for a low sun.
SHEET_CLEARANCE_M = 20
SHEET_REACH_M = 20_000
# Only rays this near to the sun are shaded by it, as the sky's picture has its own clouds.
SUN_CONE_DEG = 1.5


def light(scene: bpy.types.Scene, sky: Sky) -> None:
    """Replaces what an earlier call made. Pixel values are those of the first frame's exposure."""
    for thing in [thing for thing in scene.objects if "welkin" in thing]:
        bpy.data.objects.remove(thing)
    sidecars = {frame: sky.sidecar(frame) for frame in sky.frames}
    white_cd_m2 = sidecars[sky.frames[0]]["white_luminance_cd_m2"]
    gains = {frame: sidecar["white_luminance_cd_m2"] / white_cd_m2 for frame, sidecar in sidecars.items()}
    add_world(scene, sky, gains)
    suns = {frame: sidecar["sun"] for frame, sidecar in sidecars.items() if sidecar["sun"] is not None}
    if not suns:
        return
    towards = {frame: from_welkin(sun["direction"]) for frame, sun in suns.items()}
    beam = "clear_irradiance" if sky.has_shadows else "irradiance"
    irradiances = {frame: Vector([max(own, 0) for own in sun[beam]]) * gains[frame] for frame, sun in suns.items()}
    add_sun(scene, towards, irradiances, next(iter(suns.values()))["angular_diameter_deg"])
    if sky.has_shadows:
        add_shadows(scene, sky, towards)


def from_welkin(direction: list[float]) -> Vector:
    x, y, z = direction
    return Vector((x, -z, y))


def animate(owner: bpy.types.bpy_struct, name: str, values: Iterable[tuple[int, object]]) -> None:
    """One value alone takes no key."""
    keys = list(values)
    for frame, value in keys:
        setattr(owner, name, value)
        if len(keys) > 1:
            owner.keyframe_insert(name, frame=frame)


def add_node(tree: bpy.types.NodeTree, kind: str, *inputs: object, **settings: object) -> bpy.types.Node:
    """Each input is a socket, a value, or None to leave it."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    node.location = (200 * len(tree.nodes), 0)
    for name, value in settings.items():
        setattr(node, name, value)
    for socket, value in zip(node.inputs, inputs, strict=False):
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, socket)
        elif value is not None:
            socket.default_value = value
    return node


def show_frames(node: bpy.types.Node, sky: Sky, name: str) -> None:
    node.image = bpy.data.images.load(str(sky.path(name, sky.frames[0])))
    if len(sky.frames) > 1:
        node.image.source = "SEQUENCE"
        user = node.image_user
        user.frame_start, user.frame_offset, user.frame_duration = sky.frames[0], sky.frames[0] - 1, len(sky.frames)
        user.use_auto_refresh = True


def add_object(scene: bpy.types.Scene, data: bpy.types.ID) -> bpy.types.Object:
    thing = bpy.data.objects.new(data.name, data)
    thing["welkin"] = True
    scene.collection.objects.link(thing)
    return thing


def add_world(scene: bpy.types.Scene, sky: Sky, gains: dict[int, float]) -> None:
    # Blender would drop a world that nothing uses when the file is next saved.
    if scene.world is not None and "welkin" not in scene.world:
        scene.world.use_fake_user = True
    scene.world = bpy.data.worlds.new("Welkin sky")
    scene.world["welkin"] = True
    tree = scene.world.node_tree
    tree.nodes.clear()
    picture = add_node(tree, "TexEnvironment")
    show_frames(picture, sky, "hdri")
    background = add_node(tree, "Background", picture.outputs["Color"])
    animate(background.inputs["Strength"], "default_value", gains.items())
    add_node(tree, "OutputWorld", background.outputs[0])


def add_sun(
    scene: bpy.types.Scene, towards: dict[int, Vector], irradiances: dict[int, Vector], size_deg: float
) -> None:
    lamp = bpy.data.lights.new("Welkin sun", "SUN")
    lamp.angle = math.radians(size_deg)
    animate(lamp, "energy", ((frame, max(rgb)) for frame, rgb in irradiances.items()))
    animate(lamp, "color", ((frame, rgb / (max(rgb) or 1)) for frame, rgb in irradiances.items()))
    turns, last = [], None
    for frame, toward in towards.items():
        turn = toward.to_track_quat("Z", "Y")
        last = turn.to_euler() if last is None else turn.to_euler("XYZ", last)
        turns.append((frame, last))
    animate(add_object(scene, lamp), "rotation_euler", turns)


def add_shadows(scene: bpy.types.Scene, sky: Sky, towards: dict[int, Vector]) -> None:
    """A clear sheet, which dims a ray from the sun by the map at the place where that ray meets the ground."""
    material = bpy.data.materials.new("Welkin cloud shadows")
    tree, unit_m = material.node_tree, scene.unit_settings.scale_length
    tree.nodes.clear()

    def vector(operation: str, *inputs: object) -> bpy.types.NodeSocket:
        node = add_node(tree, "VectorMath", *inputs, operation=operation)
        return node.outputs["Value" if operation == "DOT_PRODUCT" else "Vector"]

    def scalar(operation: str, *inputs: object) -> bpy.types.NodeSocket:
        return add_node(tree, "Math", *inputs, operation=operation).outputs[0]

    ray = add_node(tree, "NewGeometry").outputs
    position, back = ray["Position"], ray["Incoming"]
    along = scalar("DIVIDE", vector("DOT_PRODUCT", position, (0, 0, -1)), vector("DOT_PRODUCT", back, (0, 0, 1)))
    on_ground = vector("MULTIPLY_ADD", back, along, position)
    in_map = vector("MULTIPLY_ADD", on_ground, [0.5 * unit_m / SHADOW_REACH_M] * 3, [0.5] * 3)
    beam = add_node(tree, "TexImage", in_map, extension="EXTEND")
    show_frames(beam, sky, "shadows")
    beam.image.colorspace_settings.is_data = True
    cosine = vector("DOT_PRODUCT", back)
    animate(cosine.node.inputs[1], "default_value", ((frame, -toward) for frame, toward in towards.items()))
    is_other = scalar("LESS_THAN", cosine, math.cos(math.radians(SUN_CONE_DEG)))
    clear = add_node(tree, "BsdfTransparent", scalar("MAXIMUM", is_other, beam.outputs["Color"]))
    add_node(tree, "OutputMaterial", clear.outputs[0])

    corners = (thing.matrix_world @ Vector(corner) for thing in scene.objects for corner in thing.bound_box)
    height = max([0, *(corner.z for corner in corners)]) + SHEET_CLEARANCE_M / unit_m
    reach, mesh = SHEET_REACH_M / unit_m, bpy.data.meshes.new(material.name)
    mesh.from_pydata([(x * reach, y * reach, height) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))], [], [range(4)])
    mesh.materials.append(material)
    sheet = add_object(scene, mesh)
    sheet.visible_camera, sheet.display_type, sheet.hide_select = False, "WIRE", True
