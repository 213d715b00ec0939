"""Sends Blender's camera and set to a Welkin shot, and lights the scene with that shot's sky."""

import bpy

from . import interface, operators

CLASSES = (interface.Preferences, operators.ExportShot, operators.LightScene, interface.Panel)

register, unregister = bpy.utils.register_classes_factory(CLASSES)
