"""The add-on's preferences, and its panel among the world's properties."""

import bpy


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    binary: bpy.props.StringProperty(  # type: ignore[valid-type]
        name="Welkin", description="The program. Left empty, it is looked for on the PATH", subtype="FILE_PATH"
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "binary")


class Panel(bpy.types.Panel):
    bl_idname = "WORLD_PT_welkin"
    bl_label = "Welkin"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "world"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator("welkin.export_shot", icon="EXPORT")
        self.layout.operator("welkin.light_scene", icon="LIGHT_SUN")
