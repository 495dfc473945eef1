//! The colours: dark, quiet ground, so that the units stand out.

pub type Colour = [u8; 3];

pub const VOID: Colour = [10, 12, 17];
pub const GROUND: Colour = [19, 23, 32];
pub const WALL: Colour = [52, 61, 80];
/// Ground that costs a little more than plain, and the costliest.
const ROUGH: [Colour; 2] = [[22, 46, 40], [84, 58, 30]];
pub const GOAL: Colour = [255, 255, 255];
/// A search's open set, and its start.
pub const OPEN: Colour = [80, 220, 190];
pub const ARROW: Colour = [240, 244, 255];

pub const CROWDS: [Colour; 6] = [
    [255, 176, 59],
    [64, 196, 255],
    [255, 99, 132],
    [118, 230, 140],
    [190, 150, 255],
    [240, 235, 120],
];

/// From the goal outwards.
const HEAT: [Colour; 5] =
    [[252, 226, 122], [238, 133, 74], [181, 58, 110], [88, 40, 130], [28, 30, 84]];

#[inline]
pub fn mix(from: Colour, to: Colour, share: f32) -> Colour {
    let share = (share * 256.0) as i32;
    let channel =
        |i: usize| i32::from(from[i]) + (((i32::from(to[i]) - i32::from(from[i])) * share) >> 8);
    [channel(0) as u8, channel(1) as u8, channel(2) as u8]
}

pub fn crowd(number: u64) -> Colour {
    CROWDS[number as usize % CROWDS.len()]
}

pub fn terrain(cost: u8) -> Colour {
    match cost {
        0 => WALL,
        1 => GROUND,
        _ => mix(ROUGH[0], ROUGH[1], (f32::from(cost).log2() - 1.0) / 7.0),
    }
}

/// `share` runs from 0 at the goal to 1 at the farthest cell.
pub fn heat(share: f32) -> Colour {
    ramp(&HEAT, share)
}

/// The colour that lies a `share` of the way along evenly spaced `stops`.
pub fn ramp(stops: &[Colour], share: f32) -> Colour {
    let place = share.clamp(0.0, 0.9999) * (stops.len() - 1) as f32;
    mix(stops[place as usize], stops[place as usize + 1], place.fract())
}
