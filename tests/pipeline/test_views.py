"""`render.view`, against OpenColorIO's own library."""

import numpy as np
import PyOpenColorIO
from common import ShotTest, read
from PIL import Image

CONFIG = "ocio://cg-config-v1.0.0_aces-v1.3_ocio-v2.1"
DISPLAY, VIEW = "Rec.1886 Rec.709 - Display", "ACES 1.0 - SDR Video"
SHOT = f"""sun.elevation_deg: 8
render: {{size: [48, 30], color_space: aces2065-1, view: {{display: {DISPLAY}, view: {VIEW}}}}}"""


class Views(ShotTest):
    def test_a_png_has_the_configs_view_and_is_made_again_when_that_changes(self):
        config = PyOpenColorIO.Config.CreateFromFile(CONFIG)
        (self.folder / "show.ocio").write_text(config.serialize())
        self.render(SHOT, "--png", OCIO=CONFIG)
        for view in (VIEW, "Un-tone-mapped"):
            keys = ("--set=render.view.config=show.ocio", f"--set=render.view.view={view}")
            said = self.render(SHOT, "--png", "--resume", *keys, OCIO="")
            self.assertEqual(("f.png" in said, "f.exr" in said), (view != VIEW, False))
            pixels = read(self.folder / "f.exr", "RGB").astype(np.float32)
            processor = config.getProcessor("ACES2065-1", DISPLAY, view, PyOpenColorIO.TRANSFORM_DIR_FORWARD)
            processor.getDefaultCPUProcessor().applyRGB(pixels)
            np.testing.assert_allclose(Image.open(self.folder / "f.png"), 255 * pixels.clip(0, 1), atol=1.1)

    def test_what_is_missing_is_named_before_any_rendering(self):
        self.assertIn("$OCIO", self.render(SHOT, "--png", status=2, OCIO=""))
        self.assertIn("install it", self.render(SHOT, "--png", status=1, OCIO=CONFIG, PATH=""))
        self.assertIn("Dailies", self.render(SHOT, "--jpeg", "--set=render.view.view=Dailies", status=2, OCIO=CONFIG))
        self.assertFalse((self.folder / "f.exr").exists())
        self.render(SHOT, OCIO="", PATH="")
