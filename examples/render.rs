// Renders the first frame of a shot, small and quickly: `cargo run --release --example render scenes/cumulus.yaml`.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a scene or a sequence")?;
    let mut shot = welkin::Shot::load(path, &["render.size=640x360", "render.quality=draft"])?;
    let frame = shot.evaluate(shot.frames()[0])?;
    println!("the sun is toward {:?}", frame.sun_direction());
    let image = shot.render(&frame)?;
    image.write_exr("out/example.exr")?;
    image.write_png("out/example.png")?;
    Ok(())
}
