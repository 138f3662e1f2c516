//! Low-rank compression of a picture: one batched SVD of its three colour planes, then one product for each rank.
//!
//! `cargo run --release --example compress_image -- [PICTURE.png | SIDE] [FOLDER]` reads a PNG file, or draws a picture
//! of that many pixels a side, and writes the pictures to FOLDER (default: `compressed`).

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use givens::{Batch, Complex, Device};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The red, the green and the blue plane, each row by row, in levels from 0 to 255.
struct Picture {
    height: usize,
    width: usize,
    planes: Vec<f32>,
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let source = arguments.next().unwrap_or("512".into());
    let folder = arguments.next().unwrap_or("compressed".into());
    let picture = match source.parse() {
        Ok(side) => Picture::julia_set(side),
        Err(_) => Picture::read(&source).map_err(|error| format!("{source}: {error}"))?,
    };
    let Picture { height, width, ref planes } = picture;
    fs::create_dir_all(&folder)?;
    picture.write(&Path::new(&folder).join("original.png"))?;

    let gpu = Device::new()?;
    let mut svd = Batch::from_row_major(&gpu, 3, height, width, planes)?.svd()?;
    let values = svd.s().read_row_major()?;
    println!("{width} x {height} pixels on {}", gpu.info());

    for rank in [64, 16, 4].into_iter().filter(|&rank| rank < height.min(width)) {
        svd = svd.truncated(rank);
        let compressed = Picture { height, width, planes: svd.reconstruct()?.read_row_major()? };
        let path = Path::new(&folder).join(format!("rank-{rank}.png"));
        compressed.write(&path)?;

        let per_entry = |squares: f64| (squares / planes.len() as f64).sqrt();
        let error = per_entry(planes.iter().zip(&compressed.planes).map(|(a, b)| f64::from(a - b).powi(2)).sum());
        let share = 100.0 * (rank * (height + width + 1)) as f64 / (height * width) as f64;
        println!("{}: {share:.1}% of the numbers, an error of {error:.2} levels of 255", path.display());

        // By the Eckart–Young theorem, the values that were dropped make up the whole error.
        let dropped = values.chunks(height.min(width)).flat_map(|plane| &plane[rank..]);
        assert!((error - per_entry(dropped.map(|&value| f64::from(value).powi(2)).sum())).abs() < 0.05);
    }
    Ok(())
}

impl Picture {
    fn from_fn(height: usize, width: usize, level: impl Fn(usize, usize) -> f32) -> Self {
        let pixels = height * width;
        Self { height, width, planes: (0..3 * pixels).map(|at| level(at / pixels, at % pixels)).collect() }
    }

    fn julia_set(side: usize) -> Self {
        Self::from_fn(side, side, |colour, pixel| {
            let start = Complex::new((pixel % side) as f32, (pixel / side) as f32) * (3.0 / side as f32)
                - Complex::new(1.5, 1.5);
            let orbit = std::iter::successors(Some(start), |z| Some(z * z + Complex::new(-0.4, 0.6)));
            let shade = (orbit.take(100).take_while(|z| z.norm() < 2.0).count() as f32 / 100.0).sqrt();
            255.0 * [shade * shade, shade, 0.3 + 0.7 * (3.0 * shade).sin()][colour]
        })
    }

    fn read(path: &str) -> Result<Self> {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let mut bytes = vec![0; reader.output_buffer_size().ok_or("the picture is too large")?];
        let frame = reader.next_frame(&mut bytes)?;
        // A grey picture has one sample for all three colours. Transparency comes last, and is dropped.
        let samples = frame.color_type.samples();
        let level = |colour, pixel| f32::from(bytes[pixel * samples + if samples < 3 { 0 } else { colour }]);
        Ok(Self::from_fn(frame.height as usize, frame.width as usize, level))
    }

    fn write(&self, path: &Path) -> Result<()> {
        let pixels = self.height * self.width;
        let bytes: Vec<u8> = (0..3 * pixels).map(|at| self.planes[at % 3 * pixels + at / 3].round() as u8).collect();
        let mut encoder = png::Encoder::new(File::create(path)?, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&bytes)?;
        Ok(writer.finish()?)
    }
}
