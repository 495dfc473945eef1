//! Rooms, walls and doors, given in world units and drawn onto cells.

mod gaps;
mod outline;

use glam::DVec2;
use toml::Spanned;

use super::Source;
use super::file::{SceneFile, in_order};
use super::script::Crowd;
use super::values::Corners;
use crate::formats::LoadError;
use crate::map::{Cell, CellRect, Map};
use crate::simulation::UnitDef;
use gaps::Gap;
use outline::{Outline, QUANTUM};

/// A gap of more than this many of the largest bodies is no door, and a cell more or less is no matter.
const WIDEST_DOOR_IN_BODIES: f64 = 10.0;

/// The cells that a door closes, as blocks, each with the cost that it has when open.
#[derive(Clone, Debug)]
pub(super) struct Door(pub Vec<(CellRect, u8)>);

/// Draws the scene's shapes on `map`.
pub(super) fn draw(
    source: &Source,
    file: &SceneFile,
    crowds: &[Crowd],
    map: Map,
) -> Result<(Map, Vec<Door>), LoadError> {
    let table = file.map.get_ref();
    let doors: Vec<_> = in_order(&file.doors).into_iter().map(|(_, door)| door).collect();
    let shapes = [&table.rooms, &table.walls, &table.openings];
    if doors.is_empty() && table.extent.is_none() && shapes.iter().all(|list| list.is_empty()) {
        return Ok((map, Vec::new()));
    }
    let cell = table.cell_size.as_ref().map_or(map.cell_size().into(), |size| *size.get_ref());
    let cells = DVec2::new(map.width().into(), map.height().into());
    let extent = table.extent.as_ref().map_or(cells * cell, |extent| (*extent.get_ref()).into());
    let sheet = Sheet { source, cell, size: (extent / cell).min(cells) };

    let ground = match &table.rooms[..] {
        [] => Outline::polygon(Corners::rectangle(DVec2::ZERO, sheet.size).0.into_iter()),
        rooms => sheet.union(rooms)?,
    };
    let openings = sheet.union(table.openings.iter().chain(doors.iter().copied()))?;
    let ground = ground.without(&sheet.union(&table.walls)?).with(&openings);

    // The outline knows nothing of walls that the map came with, so an opening in one must fit by itself.
    let outlines = [Some(&ground), map.costs().contains(&Map::WALL).then_some(&openings)];
    sheet.check_gaps(outlines.into_iter().flatten(), crowds).map_err(|cause| {
        let at = table.cell_size.as_ref().map_or(file.map.span(), Spanned::span);
        source.error_at(at.start, cause)
    })?;

    let map = paint(&map, &ground, &openings);
    let doors = doors.iter().map(|door| sheet.door(door, &map)).collect::<Result<_, _>>()?;
    Ok((map, doors))
}

fn paint(map: &Map, ground: &Outline, openings: &Outline) -> Map {
    let (width, height) = (map.width() as usize, map.height() as usize);
    let mut costs = map.costs().to_vec();
    let mut recost = |outline: &Outline, cost_of: fn(u8, bool) -> u8| {
        outline.scan(width, height, |y, is_inside| {
            for (cost, &is_inside) in costs[y * width..].iter_mut().zip(is_inside) {
                *cost = cost_of(*cost, is_inside);
            }
        });
    };
    recost(openings, |cost, is_inside| if is_inside { cost.max(Map::OPEN) } else { cost });
    recost(ground, |cost, is_inside| if is_inside { cost } else { Map::WALL });
    Map::from_costs(map.width(), map.height(), costs)
        .and_then(|painted| painted.with_cell_size(map.cell_size()))
        .expect("it is the size of a map")
}

/// What the shapes are drawn on.
struct Sheet<'a> {
    source: &'a Source,
    cell: f64,
    /// In cells. The last of them may be cut short.
    size: DVec2,
}

impl Sheet<'_> {
    fn union<'s>(
        &self,
        shapes: impl IntoIterator<Item = &'s Spanned<Corners>>,
    ) -> Result<Outline, LoadError> {
        let parts = shapes.into_iter().map(|shape| self.outline(shape));
        parts.collect::<Result<_, _>>().map(Outline::union)
    }

    fn outline(&self, shape: &Spanned<Corners>) -> Result<Outline, LoadError> {
        let corners = shape.get_ref().0.iter().map(|&corner| corner / self.cell);
        let on_sheet = |corner: DVec2| corner.clamp(DVec2::ZERO, self.size);
        if let Some(off) =
            corners.clone().find(|&corner| on_sheet(corner).distance(corner) > QUANTUM)
        {
            let [off, size] = [off, self.size].map(|point| (point * self.cell).as_vec2());
            let cause = format!("{off} is not on the map, which runs from [0, 0] to {size}");
            return Err(self.source.blame(shape, cause));
        }
        Some(Outline::polygon(corners.map(on_sheet)))
            .filter(|outline| !outline.is_empty())
            .ok_or_else(|| self.source.blame(shape, "this shape has no area: give it a thickness"))
    }

    fn door(&self, shape: &Spanned<Corners>, map: &Map) -> Result<Door, LoadError> {
        let outline = self.outline(shape)?;
        let (min, max) = (outline.edges()).fold((DVec2::MAX, DVec2::MIN), |(min, max), edge| {
            (min.min(edge.to), max.max(edge.to))
        });
        let (corner, size) = (min.floor(), max.ceil() - min.floor());
        let around = Outline::polygon(Corners::rectangle(DVec2::ZERO, size).0.into_iter());
        let leaf = Outline::polygon(shape.get_ref().0.iter().map(|&at| at / self.cell - corner));

        let mut blocks = Vec::new();
        around.without(&leaf).scan(size.x as usize, size.y as usize, |y, is_clear| {
            let first = Cell::new(corner.x as i32, corner.y as i32 + y as i32);
            let row = (0..).zip(is_clear).map(|(x, &is_clear)| {
                let cell = first.offset(x, 0);
                (cell, if is_clear { Map::WALL } else { map.cost(cell) })
            });
            let row: Vec<(Cell, u8)> = row.collect();
            let runs = row.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1 != Map::WALL);
            blocks
                .extend(runs.map(|run| (CellRect::new(run[0].0, run[run.len() - 1].0), run[0].1)));
        });
        Ok(Door(blocks))
    }

    /// Refuses cells that would change the width of a gap, and names a size that does not.
    fn check_gaps<'o>(
        &self,
        outlines: impl Iterator<Item = &'o Outline>,
        crowds: &[Crowd],
    ) -> Result<(), String> {
        let in_cells = |radius: Option<f32>| {
            let radius = f64::from(radius.unwrap_or(UnitDef::default().radius)) / self.cell;
            // A radius that is out of range is refused later, with a message of its own.
            if radius > 0.0 { radius.min(Map::MAX_RADIUS_IN_CELLS.into()) } else { QUANTUM }
        };
        let least = in_cells(crowds.iter().map(|c| c.kind.least_radius()).reduce(f32::min));
        let largest = in_cells(crowds.iter().map(|c| c.kind.largest_radius()).reduce(f32::max));
        let widths = 2.0 * least * 0.999..2.0 * largest * WIDEST_DOOR_IN_BODIES;
        let gaps: Vec<Gap> =
            outlines.flat_map(|outline| gaps::find(outline, widths.clone())).collect();
        let spoilt = gaps.iter().filter_map(|gap| Some((gap, gap.narrowed(1.0)?)));
        let Some((gap, left)) = spoilt.min_by(|a, b| a.0.width().total_cmp(&b.0.width())) else {
            return Ok(());
        };

        let finest = (f64::from(Map::MAX_SIDE) / self.size.max_element())
            .min(f64::from(Map::MAX_RADIUS_IN_CELLS) / largest);
        let fitting = round_sizes()
            .filter(|size| (1.0..=finest).contains(&(self.cell / size)))
            .find(|size| gaps.iter().all(|gap| gap.narrowed(self.cell / size).is_none()));
        let remedy = match fitting {
            Some(size) => format!("`cell_size = {size}` fits"),
            None => {
                "no finer cells fit this map and its bodies, so move the walls onto the grid".into()
            }
        };
        let world = |cells: f64| (cells * self.cell * 1e3).round() / 1e3;
        let [from, to] = gap.ends.map(|end| end.map(world));
        Err(format!(
            "cells of {} would narrow the gap between {from} and {to} from {} to {}; {remedy}",
            self.cell,
            world(gap.width()),
            world(left),
        ))
    }
}

/// 1, 0.8, 0.5, 0.4, 0.25 and so on, over all the sizes that a cell can have, from the largest down.
fn round_sizes() -> impl Iterator<Item = f64> {
    (-6..=3).rev().flat_map(|power| {
        [800, 500, 400, 250, 200, 125, 100]
            .map(|digits| format!("{digits}e{power}").parse().expect("it is a number"))
    })
}
