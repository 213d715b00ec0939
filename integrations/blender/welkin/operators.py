"""The two commands. From a script each waits for Welkin, and from the interface the slow one runs behind it."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from . import export, lighting
from .job import Job, WelkinError, find_binary
from .sky import Sky

POLL_S = 0.2
QUALITIES = ("draft", "production", "reference")


def choices(names: tuple[str, ...]) -> list[tuple[str, str, str]]:
    return [(name, name.replace("_", " ").capitalize(), "") for name in names]


def binary(context: bpy.types.Context) -> str:
    add_on = context.preferences.addons.get(__package__)
    return find_binary(bpy.path.abspath(add_on.preferences.binary) if add_on else "")


class ShotOperator(bpy.types.Operator):
    filepath: StringProperty(name="Shot", subtype="FILE_PATH")  # type: ignore[valid-type]
    filter_glob: StringProperty(default="*.yaml", options={"HIDDEN"})  # type: ignore[valid-type]

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.filepath = context.scene.get("welkin_shot", "shot.yaml")
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def shot(self, context: bpy.types.Context) -> Path:
        context.scene["welkin_shot"] = self.filepath
        path = Path(bpy.path.abspath(self.filepath)).absolute()
        return path if path.suffix.lower() in (".yaml", ".yml") else path.with_name(f"{path.name}.yaml")

    def failed(self, error: Exception) -> set[str]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def wait_for(self, job: Job) -> None:
        job.wait()
        for warning in job.warnings:
            self.report({"WARNING"}, warning)


class ExportShot(ShotOperator):
    """Write the camera, the frames, the size and the meshes as a Welkin shot"""

    bl_idname = "welkin.export_shot"
    bl_label = "Export Shot"

    sky: EnumProperty(name="Sky", items=choices(export.SKIES))  # type: ignore[valid-type]

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            shot, program = self.shot(context), binary(context)
            export.write_shot(context.scene, shot, self.sky)
            sky = export.sky_path(shot, self.sky)
            if not sky.exists():
                self.wait_for(Job(program, [["new", str(sky), f"--template={self.sky}"]]))
                export.remove_camera(sky)
            self.wait_for(Job(program, [["check", str(shot)]]))
        except (WelkinError, OSError) as error:
            return self.failed(error)
        return {"FINISHED"}


class LightScene(ShotOperator):
    """Light the scene with a shot's sky, a matching sun and the clouds' shadows"""

    bl_idname = "welkin.light_scene"
    bl_label = "Light Scene"
    bl_options = {"UNDO"}  # noqa: RUF012

    animated: BoolProperty(name="Animated", description="Render every frame, and not only this one")  # type: ignore[valid-type]
    cloud_shadows: BoolProperty(name="Cloud Shadows", default=True)  # type: ignore[valid-type]
    width: IntProperty(name="Width", subtype="PIXEL", default=2048, min=16, max=32768)  # type: ignore[valid-type]
    quality: EnumProperty(name="Quality", items=choices(QUALITIES), default="production")  # type: ignore[valid-type]

    def execute(self, context: bpy.types.Context) -> set[str]:
        scene = self._scene = context.scene
        first, last = (scene.frame_start, scene.frame_end) if self.animated else (scene.frame_current,) * 2
        self._sky = Sky(self.shot(context), range(first, last + 1), self.width, self.quality, self.cloud_shadows)
        try:
            self._job = Job(binary(context), self._sky.commands())
        except WelkinError as error:
            return self.failed(error)
        if bpy.app.background or not self.options.is_invoke:
            return self.finish()
        self._timer = context.window_manager.event_timer_add(POLL_S, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC":
            self.cancel(context)
            return {"CANCELLED"}
        if self._job.is_running():
            context.workspace.status_text_set(f"Welkin: {self._job.share_done:.0%} of the sky. Esc cancels")
            return {"PASS_THROUGH"}
        self.cancel(context)
        return self.finish()

    def cancel(self, context: bpy.types.Context) -> None:
        self._job.cancel()
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)

    def finish(self) -> set[str]:
        try:
            self.wait_for(self._job)
            lighting.light(self._scene, self._sky)
        except (WelkinError, OSError) as error:
            return self.failed(error)
        return {"FINISHED"}
