"""Writes the models here with Blender's own exporters: python export_from_blender.py, with `bpy` 5.0 installed.

Each JSON file has the pixels of a 1920×1080 frame on which Blender itself sees each bead of those models.
"""

import json
import math
from pathlib import Path

import bpy
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

HERE = Path(__file__).parent
FRAMES = (1001, 1012)


def key(owner, path, *values):
    for frame, value in zip(FRAMES, values, strict=True):
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def added(name, data=None, **attributes):
    thing = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(thing)
    for attribute, value in attributes.items():
        setattr(thing, attribute, value)
    return thing


def painted(thing):
    material = bpy.data.materials.new(thing.name)
    thing.data.materials.append(material)
    return material.node_tree, material.node_tree.nodes["Principled BSDF"].inputs


def bead(name, location):
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=2, radius=0.02, location=location)
    thing = bpy.context.object
    thing.name = name
    _, inputs = painted(thing)
    inputs["Emission Color"].default_value = (1, 1, 1, 1)
    inputs["Emission Strength"].default_value = 1
    return thing


def skin(thing, head):
    """Bends it with the second of two bones, whose armature is turned and in centimetres."""
    rig = added("Rig", bpy.data.armatures.new("Rig"), location=head, scale=[0.01] * 3, rotation_euler=(0, 0, 0.4))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    lower, upper = (rig.data.edit_bones.new(name) for name in ("Lower", "Upper"))
    lower.head, lower.tail, upper.head, upper.tail = (0, 0, 0), (0, 0, 50), (0, 0, 50), (0, 0, 100)
    upper.parent = lower
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.view_layer.update()
    thing.parent, thing.matrix_parent_inverse = rig, rig.matrix_world.inverted()
    thing.modifiers.new("Skin", "ARMATURE").object = rig
    for name, weight in (("Lower", 0.3), ("Upper", 0.7)):
        thing.vertex_groups.new(name=name).add(range(len(thing.data.vertices)), weight, "REPLACE")
    rig.pose.bones["Upper"].rotation_mode = "XYZ"
    key(rig.pose.bones["Upper"], "rotation_euler", (0.1, 0, 0.2), (0.4, 0.3, 1.2))


def morph(thing, offset):
    thing.shape_key_add(name="Basis")
    shape = thing.shape_key_add(name="Moved")
    for point in shape.data:
        point.co += Vector(offset)
    key(shape, "value", 0.2, 1)


def start():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.render.fps_base = 24, 1.001
    scene.frame_start, scene.frame_end = FRAMES
    return scene


def beads():
    scene, crane = start(), added("Crane", location=(0.5, -9, 1.5), scale=(1.5, 1.5, 1.5))
    key(crane, "rotation_euler", (0, 0, 0.08), (0, 0, -0.05))
    scene.camera = added("Camera", bpy.data.cameras.new("Camera"), parent=crane)
    scene.camera.data.lens = 42
    key(scene.camera, "location", (0, 0, 0), (-0.6, 0.7, 0.4))
    key(scene.camera, "rotation_euler", (1.55, 0.03, 0), (1.45, -0.1, -0.02))
    things = [
        bead("Still", (-2.5, 1, 2.5)),
        bead("Prop", (0, 0, 0)),
        bead("Skinned", (1, 0, 2)),
        bead("Morphed", (-1, 0, 0.5)),
    ]
    key(things[1], "location", (2, 2, 0.3), (1, 1, 0.6))
    skin(things[2], (1, 0, 0.5))
    morph(things[3], (-0.8, 0, 0.6))
    bpy.ops.export_scene.gltf(filepath=str(HERE / "beads.glb"), export_cameras=True)
    for_studios("beads", "usdc")
    record("beads", things)


def for_studios(name, usd):
    """As FBX, and as USD with its deformations baked."""
    takes = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False, "bake_anim_simplify_factor": 0}
    fbx = HERE / f"{name}.fbx"
    bpy.ops.export_scene.fbx(filepath=str(fbx), path_mode="STRIP", use_mesh_modifiers=False, **takes)
    # It names its images by their whole paths too.
    fbx.write_bytes(fbx.read_bytes().replace(bytes(HERE), b"_" * len(bytes(HERE))))
    baked = {"export_animation": True, "export_armatures": False, "export_shapekeys": False}
    bpy.ops.wm.usd_export(filepath=str(HERE / f"{name}.{usd}"), **baked)


def record(name, things):
    scene = bpy.context.scene

    def pixel(thing):
        posed = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
        points = [posed.matrix_world @ vertex.co for vertex in posed.data.vertices]
        x, y, _ = world_to_camera_view(scene, scene.camera, sum(points, Vector()) / len(points))
        return [round(1920 * x, 3), round(1080 * (1 - y), 3)]

    pixels = {}
    for frame in (1001, 1006, 1012):
        scene.frame_set(frame)
        pixels[frame] = {thing.name: pixel(thing) for thing in things}
    (HERE / f"{name}.json").write_text(json.dumps(pixels) + "\n")


def lens():
    """A zoom on a shifted film back, which is focused 6 m away, and a painted card."""
    scene = start()
    scene.camera = added(
        "Camera", bpy.data.cameras.new("Camera"), location=(0, -6, 1), rotation_euler=(math.pi / 2, 0, 0)
    )
    camera = scene.camera.data
    camera.sensor_width, camera.sensor_height, camera.shift_x, camera.shift_y = 24, 13.5, 0.1, -0.05
    camera.dof.use_dof, camera.dof.focus_distance, camera.dof.aperture_fstop = True, 6, 2
    key(camera, "lens", 20, 30)
    bpy.ops.mesh.primitive_plane_add(location=(0, 0, 1), rotation=(math.pi / 2, 0, 0))
    textured(bpy.context.object, "patches.bmp")
    things = [bead("Bead", (2, 0, 1.5))]
    for_studios("lens", "usdz")
    record("lens", things)


def textured(thing, image):
    tree, inputs = painted(thing)
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(str(HERE / image))
    tree.links.new(node.outputs["Color"], inputs["Base Color"])


def packed():
    """Draco, lossy WebP, a skin, a morph target and both kinds of lamp."""
    start()
    bpy.ops.mesh.primitive_monkey_add(size=1.5, location=(0, 0, 1.2))
    monkey = bpy.context.object
    bpy.ops.object.shade_smooth()
    textured(monkey, "patches.bmp")
    skin(monkey, (0, 0, 0))
    bpy.ops.mesh.primitive_torus_add(location=(-2, 0, 0.5), major_radius=0.5, major_segments=12, minor_segments=6)
    morph(bpy.context.object, (0, 0, 1.5))
    for kind, location, colour in (("POINT", (1, -2, 2), (1, 0.6, 0.3)), ("SPOT", (-2, -0.5, 4), (0.4, 0.7, 1))):
        light = added(kind, bpy.data.lights.new(kind, kind), location=location).data
        light.color, light.energy = colour, 60
    options = {"export_draco_mesh_compression_enable": True, "export_image_format": "WEBP", "export_lights": True}
    bpy.ops.export_scene.gltf(filepath=str(HERE / "packed.glb"), **options)


def star():
    """One concave face."""
    start()
    corners = [
        (radius * math.sin(k * math.pi / 5), 0, radius * math.cos(k * math.pi / 5))
        for k, radius in enumerate([1, 0.4] * 5)
    ]
    mesh = bpy.data.meshes.new("Star")
    mesh.from_pydata(corners[1:] + corners[:1], [], [range(10)])
    for loop, vertex in zip(mesh.uv_layers.new().data, mesh.vertices, strict=True):
        loop.uv = vertex.co.xz / 2 + Vector((0.5, 0.5))
    textured(added("Star", mesh), "patches.tga")
    bpy.ops.wm.obj_export(filepath=str(HERE / "star.obj"), path_mode="STRIP")


beads()
lens()
packed()
star()
