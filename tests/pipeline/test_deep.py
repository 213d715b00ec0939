"""Deep images, read by OpenEXR's own library."""

import numpy as np
import OpenEXR
from common import ShotTest, read

VIEW = "render.size: [48, 30]\nsun: {azimuth_deg: 150, elevation_deg: 40}\n"
TOWER = "{box_m: [[-3, 0, -31], [3, 12, -30]], visibility: %s}"


def over(samples, depth_m=np.inf):
    """Flatten what lies before a depth. A sample that spans it is split as the specification says."""
    light, left = np.zeros(3), 1.0
    for *rgb, alpha, near_m, far_m in samples[samples[:, 4] < depth_m]:
        share = 1 if far_m <= depth_m else (depth_m - near_m) / (far_m - near_m)
        part = 1 - (1 - alpha) ** share
        light += left * np.array(rgb) * (part / alpha if alpha > 0 else share)
        left *= 1 - part
    return np.append(light, 1 - left)


class Deep(ShotTest):
    def deep(self, yaml, *flags):
        self.render(VIEW + yaml, "--deep", *flags)
        with OpenEXR.File(str(self.folder / "f.deep.exr"), separate_channels=True) as file:
            lists = [file.channels()[name].pixels.ravel() for name in ("R", "G", "B", "A", "Z", "ZBack")]
            return [np.zeros((0, 6)) if own[0] is None else np.array(own, float).T for own in zip(*lists, strict=True)]

    def test_it_is_tidy_and_flattens_to_the_beauty(self):
        cases = [
            ("clouds: [{type: cumulus}]\nlook: {bloom: {}, contrast: 1.3}\nrender.color_space: rec709", "shown"),
            ("weather.intensity: 0.8\nclouds: [{type: flat}]\nevents.lightning: [{frame: 1}]", "shadow_catcher"),
            ("fog: [{type: height, visibility_m: 80}]\nrender.overscan: 0.1", "holdout"),
        ]
        for yaml, visibility in cases:
            pixels = self.deep(f"{yaml}\nobjects: [{TOWER % visibility}]")
            beauty = read(self.folder / "f.exr").reshape(-1, 4)
            np.testing.assert_allclose([over(samples) for samples in pixels], beauty, rtol=0.005, atol=0.003)
            self.assertTrue(all((np.diff(samples[:, 4:].ravel()) >= 0).all() for samples in pixels))
            self.assertLess(np.mean([len(samples) for samples in pixels]), 10)

    def test_fog_and_air_thicken_with_depth_as_a_wall_there_would_show(self):
        level = "ground.albedo: 0.1\ncamera: {position_m: [0, 50, 0], elevation_deg: 0, fov_x_deg: 1, ev100: 14}\n"
        ball = "atmosphere: none\nvolumes: [{box_m: [[-90, 0, -300], [90, 99, -100]], extinction_per_m: 0.01, g: 0}]\n"
        for media, depth_m in ((ball, 160), ("atmosphere.aerosol_optical_depth: 0.3\n", 5000)):
            cut = np.mean([over(samples, depth_m) for samples in self.deep(level + media)[: 48 * 10]], axis=0)
            box = [[-90, 0, -depth_m - 1], [90, 99, -depth_m]]
            wall = f"objects: [{{box_m: {box}, visibility: holdout, material: {{color: 0, ior: 1}}}}]"
            self.render(VIEW + level + media + wall, "--layers=haze")
            names = ("haze.G", "transmittance.G")
            light, left = read(self.folder / "f.exr", names)[:10].mean(axis=(0, 1))
            self.assertAlmostEqual(cut[3], 1 - left, delta=0.04)
            self.assertAlmostEqual(cut[1] / light, 1, delta=0.2)
