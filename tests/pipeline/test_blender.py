"""The add-on, installed as an extension in Blender's `bpy`."""

import importlib
import math
import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import OpenEXR
from common import ShotTest, read

# Blender reads this as it is imported, and would otherwise install among the user's own extensions.
HOME = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = HOME.name
bpy = importlib.import_module("bpy")
PACKAGE = "bl_ext.user_default.welkin"


def setUpModule():
    archive = shutil.make_archive(
        f"{HOME.name}/welkin", "zip", Path(__file__).parents[2] / "integrations/blender/welkin"
    )
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)


class AddOn(ShotTest):
    def setUp(self):
        super().setUp()
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.object.camera_add(location=(1, -9, 2), rotation=(1.5, 0.1, 0.2))
        self.scene, self.shot = bpy.context.scene, self.folder / "my: shot.yaml"
        self.scene.camera, self.scene.frame_start, self.scene.frame_end = bpy.context.object, 11, 12
        self.scene.render.resolution_x, self.scene.render.resolution_y = 40, 64

    def test_a_shot_has_the_camera_and_the_set_and_keeps_what_the_user_adds(self):
        bpy.ops.mesh.primitive_cube_add(size=0.6, location=(-1, 0, 1.5))
        lens = self.scene.camera.data
        lens.shift_x, lens.shift_y, lens.lens = 0.1, -0.05, 28
        bpy.ops.welkin.export_shot(filepath=str(self.shot))
        self.shot.write_text(self.shot.read_text() + "clouds: []\n")
        for fit, kind in (("AUTO", "PERSP"), ("VERTICAL", "PERSP"), ("HORIZONTAL", "ORTHO")):
            lens.sensor_fit, lens.type, lens.ortho_scale = fit, kind, 2
            bpy.ops.welkin.export_shot(filepath=str(self.shot), sky="cirrus")
            self.welkin("render", self.shot, "--frames=12", "--quality=draft", "--layers=depth", "--out=f.exr")
            with OpenEXR.File(str(self.folder / "f.exr")) as file:
                x, y, _, w = np.array([-1, 1.5, 0, 1]) @ file.header()["worldToNDC"]
            to_view = importlib.import_module("bpy_extras.object_utils").world_to_camera_view
            u, v, depth_m = to_view(self.scene, self.scene.camera, bpy.context.object.location)
            np.testing.assert_allclose([x / w, 1 - y / w], [u, v], atol=1e-4)
            found_m = read(self.folder / "f.exr", ["depth.Z"])[int(64 * (1 - v)), int(40 * u), 0]
            self.assertAlmostEqual(found_m, depth_m - 0.3, delta=0.05)
        self.assertIn("clouds: []", self.shot.read_text())

    def test_every_sky_exports_with_no_warning_and_another_shot_is_left_alone(self):
        for sky in importlib.import_module(f"{PACKAGE}.export").SKIES:
            bpy.ops.welkin.export_shot(filepath=str(self.shot), sky=sky)
            self.assertNotIn("warning", self.welkin("check", self.shot), sky)
        self.shot.write_text("frames: 5")
        with self.assertRaisesRegex(RuntimeError, "another shot"):
            bpy.ops.welkin.export_shot(filepath=str(self.shot))
        self.assertEqual(self.shot.read_text(), "frames: 5")

    def test_moving_cloud_shadows_lie_on_a_floor_as_they_do_on_welkins_ground(self):
        self.shot.write_text("""
frames: 11-12
render: {size: [32, 32], color_space: rec709}
ground.albedo: 0.2
clouds: [{type: cumulus, coverage: 0.35}]
sun.elevation_deg: 50
tracks:
  sun.azimuth_deg: {11: 70, 12: 250}
camera: {projection: orthographic, position_m: [0, 10, 0], elevation_deg: -90, width_m: 3600}
""")
        bpy.ops.mesh.primitive_plane_add(size=4000)
        paint = bpy.data.materials.new("matt")
        inputs = paint.node_tree.nodes["Principled BSDF"].inputs
        inputs["Base Color"].default_value, inputs["IOR"].default_value = (0.2, 0.2, 0.2, 1), 1
        bpy.context.object.data.materials.append(paint)
        camera, render = self.scene.camera, self.scene.render
        camera.location, camera.rotation_euler = (0, 0, 10), (0, 0, 0)
        camera.data.type, camera.data.ortho_scale = "ORTHO", 3600
        bpy.ops.welkin.light_scene(filepath=str(self.shot), animated=True, width=64, quality="draft")
        render.engine, render.resolution_x, render.resolution_y = "CYCLES", 32, 32
        render.image_settings.file_format, render.filepath = "OPEN_EXR", f"{HOME.name}/cycles.exr"
        self.scene.cycles.samples, self.scene.cycles.use_denoising = 32, False
        for frame in (11, 12):
            self.scene.frame_set(frame)
            bpy.ops.render.render(write_still=True)
            self.welkin("render", self.shot, f"--frames={frame}", "--quality=draft", "--samples=16", "--out=f.exr")
            theirs, ours = (read(path, "G").ravel() for path in (render.filepath, self.folder / "f.exr"))
            self.assertGreater(ours.std(), 0.2 * ours.mean())
            self.assertGreater(np.corrcoef(theirs, ours)[0, 1], 0.95)
            self.assertAlmostEqual(math.log(theirs.mean() / ours.mean()), 0, delta=0.2)

    def test_a_job_tells_its_progress_and_its_errors_and_can_be_cancelled(self):
        module = importlib.import_module(f"{PACKAGE}.job")
        self.shot.write_text("frames: 1-100000\nrender: {size: [8, 8], quality: draft}\natmosphere: none")
        job = module.Job(os.environ["WELKIN"], [["render", str(self.shot), f"--out={self.folder}/"]])
        while job.is_running() and job.share_done == 0:
            time.sleep(0.01)
        job.cancel()
        self.assertTrue(0 < job.share_done < 1 and not job.is_running())
        self.shot.write_text("cluods: []")
        with self.assertRaisesRegex(RuntimeError, "did you mean clouds"):
            bpy.ops.welkin.light_scene(filepath=str(self.shot))
