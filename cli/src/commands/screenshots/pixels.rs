//! A picture's pixels, to and from its file.

use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

/// More than the longest page that `screenshot` takes, on a dense screen.
const MAX_PIXELS: usize = 150_000_000;
const MAX_JPEG_SIDE: usize = u16::MAX as usize;

pub struct Pixels {
    pub width: usize,
    pub height: usize,
    /// Red, green and blue, row by row.
    pub rgb: Vec<u8>,
    pub is_lossy: bool,
}

impl Pixels {
    /// The error finishes a sentence about the file.
    pub fn decode(file: &[u8]) -> Result<Self, String> {
        let pixels = match file {
            [0x89, b'P', b'N', b'G', ..] => Self::from_png(file)?,
            [0xff, 0xd8, ..] => Self::from_jpeg(file)?,
            _ => return Err("is not a PNG or JPEG picture".into()),
        };
        let is_whole = pixels.rgb.len() == pixels.width * pixels.height * 3 && !pixels.rgb.is_empty();
        if is_whole { Ok(pixels) } else { Err(damaged("its size is not as it says")) }
    }

    fn from_png(file: &[u8]) -> Result<Self, String> {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().map_err(damaged)?;
        let (width, height) = within_limit(reader.info().width as usize, reader.info().height as usize)?;
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let rgb = match reader.next_frame(&mut samples).map_err(damaged)?.color_type.samples() {
            1 => samples.iter().flat_map(|&grey| [grey; 3]).collect(),
            2 => samples.chunks_exact(2).flat_map(|it| [on_white(it[0], it[1]); 3]).collect(),
            3 => samples,
            _ => {
                let mut rgb = Vec::with_capacity(width * height * 3);
                for pixel in samples.chunks_exact(4) {
                    match pixel[3] {
                        u8::MAX => rgb.extend_from_slice(&pixel[..3]),
                        alpha => rgb.extend(pixel[..3].iter().map(|&channel| on_white(channel, alpha))),
                    }
                }
                rgb
            }
        };
        Ok(Self { width, height, rgb, is_lossy: false })
    }

    fn from_jpeg(file: &[u8]) -> Result<Self, String> {
        let options = DecoderOptions::default()
            .set_strict_mode(true)
            .set_max_width(MAX_JPEG_SIDE)
            .set_max_height(MAX_JPEG_SIDE)
            .jpeg_set_out_colorspace(ColorSpace::RGB);
        let mut decoder = JpegDecoder::new_with_options(Cursor::new(file), options);
        decoder.decode_headers().map_err(damaged)?;
        let (width, height) = decoder.dimensions().unwrap_or_default();
        within_limit(width, height)?;
        Ok(Self { width, height, rgb: decoder.decode().map_err(damaged)?, is_lossy: true })
    }

    pub fn row(&self, y: usize) -> &[u8] {
        &self.rgb[y * self.width * 3..][..self.width * 3]
    }

    pub fn to_png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.rgb)?;
        writer.finish()?;
        Ok(file)
    }
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("is a damaged picture: {}", cause.to_string().trim())
}

fn within_limit(width: usize, height: usize) -> Result<(usize, usize), String> {
    match width.saturating_mul(height) {
        ..=MAX_PIXELS => Ok((width, height)),
        _ => Err(format!("has {width}x{height} pixels, over the limit of 150 million")),
    }
}

fn on_white(channel: u8, alpha: u8) -> u8 {
    u8::MAX - (u16::from(u8::MAX - channel) * u16::from(alpha) / 255) as u8
}

#[cfg(test)]
mod tests {
    use lendtab_protocol::commands::PictureSource;

    use super::*;

    #[test]
    fn a_redrawn_file_says_so_and_stays_a_picture() {
        let mut file =
            Pixels { width: 2, height: 1, rgb: vec![1, 2, 3, 4, 5, 6], is_lossy: false }.to_png().unwrap();
        assert_eq!(PictureSource::noted_in(&file), PictureSource::Browser);
        PictureSource::Redrawn.note_in(&mut file);
        assert_eq!(PictureSource::noted_in(&file), PictureSource::Redrawn);
        assert_eq!(Pixels::decode(&file).unwrap().rgb, [1, 2, 3, 4, 5, 6]);
        let reader = png::Decoder::new(Cursor::new(&file)).read_info().unwrap();
        assert_eq!(reader.info().uncompressed_latin1_text[0].text, "Redrawn by Lendtab");
        assert!((0..file.len() - 20).all(|length| Pixels::decode(&file[..length]).is_err()));
    }
}
