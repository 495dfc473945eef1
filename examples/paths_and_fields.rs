//! A route and a flow field with no crowd, for a game that moves its own units.

use throng::{Cell, FieldOptions, FlowField, Map, PathOptions, Pathfinder};

/// By eighths of a turn, from the east.
const ARROWS: [char; 8] = ['→', '↘', '↓', '↙', '←', '↖', '↑', '↗'];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut map = Map::from_rows(
        "
        ......#.........
        ......#...999...
        ..#...#...999...
        ..#.......999...
        ..#...#.........",
    )?;
    let (start, goal) = (Cell::new(0, 0), Cell::new(15, 2));

    let route =
        Pathfinder::new(PathOptions::default()).find(&map, start, goal)?.ok_or("no route")?;
    println!("One route costs {:.1}:", route.cost);
    print(&map, |cell| if route.cells().any(|step| step == cell) { '*' } else { '.' });

    let mut field = FlowField::build(&map, &[goal.into()], &FieldOptions::default())?;
    let new_wall = Cell::new(9, 4);
    map.fill(new_wall, Map::WALL);
    field.repair(&map, new_wall)?;
    println!("A field, repaired after a new wall, leads there from everywhere:");
    print(&map, |cell| {
        let eighths = field.direction(cell).to_angle() / std::f32::consts::FRAC_PI_4;
        if cell == goal { 'G' } else { ARROWS[(eighths.round() as i32).rem_euclid(8) as usize] }
    });
    Ok(())
}

fn print(map: &Map, symbol: impl Fn(Cell) -> char) {
    for y in 0..map.height() as i32 {
        let row = (0..map.width() as i32).map(|x| Cell::new(x, y));
        println!(
            "{}",
            row.map(|cell| if map.is_open(cell) { symbol(cell) } else { '#' }).collect::<String>()
        );
    }
}
