//! A maze tower defence. Creeps run from left to right, and the towers that you build are the maze.
//!
//! `cargo run --release --example tower_defence`

use std::error::Error;

use macroquad::prelude as mq;
use throng::{Cell, Event, Goal, Map, Rect, Settings, Simulation, Unit, UnitDef, UnitId, Vec2};

/// The game works in pixels.
const TILE: f32 = 32.0;
const LEVEL: [&str; 17] = [
    "##############################",
    "#.............#..............#",
    "#.............#..............#",
    "#............................#",
    "#......~~~...........#.......#",
    "#......~~~...........#.......#",
    "#............................#",
    "..............................",
    "..............................",
    "..............................",
    "#............................#",
    "#........#..........~~~......#",
    "#........#..........~~~......#",
    "#............................#",
    "#..............#.............#",
    "#..............#.............#",
    "##############################",
];
const GATE: Vec2 = Vec2::new(0.5 * TILE, 8.5 * TILE);
const STATUS_HEIGHT: f32 = 56.0;

const TOWER_PRICE: u32 = 10;
const TOWER_RANGE: f32 = 3.0 * TILE;
const TOWER_DAMAGE: f32 = 10.0;
const RELOAD_SECONDS: f32 = 0.5;
/// Pixels a second that a shot knocks a creep back with.
const KNOCK_BACK: f32 = 40.0;
const SECONDS_BETWEEN_WAVES: f32 = 18.0;
const SECONDS_BETWEEN_CREEPS: f32 = 0.3;

/// A creep's `user_data` is its place in this list.
const KINDS: [Kind; 3] = [
    Kind { radius: 7.0, speed: 60.0, health: 18.0, colour: mq::ORANGE },
    Kind { radius: 5.0, speed: 105.0, health: 10.0, colour: mq::LIME },
    Kind { radius: 13.0, speed: 38.0, health: 90.0, colour: mq::PINK },
];
const WIDEST_CREEP: f32 = KINDS[2].radius;

struct Kind {
    radius: f32,
    speed: f32,
    health: f32,
    colour: mq::Color,
}

#[derive(Clone)]
struct Tower {
    cell: Cell,
    reloads_in: f32,
    /// Where its last shot hit.
    aim: Vec2,
}

/// The creeps' route with one more tower, or why that cannot be built.
type Plan = Result<Vec<Vec2>, &'static str>;

/// Everything is a plain value, so a checkpoint is a clone.
#[derive(Clone)]
struct Game {
    creeps: Simulation,
    /// What is left, and what it had at first, by `UnitId::index`.
    health: Vec<(f32, f32)>,
    towers: Vec<Tower>,
    gold: u32,
    lives: u32,
    wave: u32,
    next_wave_in: f32,
    to_come: u32,
    next_creep_in: f32,
}

fn exit() -> Goal {
    Goal::leave_at(Rect::new(29.2 * TILE, 7.0 * TILE, 30.0 * TILE, 10.0 * TILE))
}

fn terrain(cell: Cell) -> u8 {
    match LEVEL[cell.y as usize].as_bytes()[cell.x as usize] {
        b'#' => Map::WALL,
        b'~' => 4,
        _ => Map::OPEN,
    }
}

impl Game {
    fn new() -> Result<Self, Box<dyn Error>> {
        let map = Map::from_fn(LEVEL[0].len() as u32, LEVEL.len() as u32, terrain)?
            .with_cell_size(TILE)?;
        Ok(Self {
            creeps: Simulation::new(map, Settings::default())?,
            health: Vec::new(),
            towers: Vec::new(),
            gold: 80,
            lives: 20,
            wave: 0,
            next_wave_in: 10.0,
            to_come: 0,
            next_creep_in: 0.0,
        })
    }

    /// `None` on a wall or a tower.
    fn plan_tower(&self, cell: Cell) -> Option<Plan> {
        if !self.creeps.map().is_open(cell) {
            return None;
        } else if self.gold < TOWER_PRICE {
            return Some(Err("not enough gold"));
        }
        let preview = self.creeps.preview(cell, Map::WALL);
        let route = preview.route(GATE, &exit(), WIDEST_CREEP).ok().flatten();
        Some(route.filter(|_| preview.cut_off().is_empty()).ok_or("that would block the way"))
    }

    fn build(&mut self, cell: Cell) -> Result<(), Box<dyn Error>> {
        self.creeps.fill(cell, Map::WALL)?;
        self.towers.push(Tower { cell, reloads_in: 0.0, aim: self.creeps.map().centre_of(cell) });
        self.gold -= TOWER_PRICE;
        Ok(())
    }

    fn sell(&mut self, cell: Cell) -> Result<(), Box<dyn Error>> {
        if let Some(tower) = self.towers.iter().position(|tower| tower.cell == cell) {
            self.creeps.fill(cell, terrain(cell))?;
            self.towers.remove(tower);
            self.gold += TOWER_PRICE / 2;
        }
        Ok(())
    }

    fn advance(&mut self, frame: f32) -> Result<(), Box<dyn Error>> {
        let seconds = self.creeps.advance(frame) as f32 * self.creeps.settings().tick;
        let escaped =
            self.creeps.events().iter().filter(|event| matches!(event, Event::Arrived(_)));
        self.lives = self.lives.saturating_sub(escaped.count() as u32);
        self.send_creeps(seconds)?;
        (0..self.towers.len()).try_for_each(|tower| self.shoot(tower, seconds))
    }

    fn send_creeps(&mut self, seconds: f32) -> Result<(), Box<dyn Error>> {
        self.next_wave_in -= seconds;
        self.next_creep_in -= seconds;
        if self.next_wave_in <= 0.0 {
            (self.wave, self.next_wave_in) = (self.wave + 1, SECONDS_BETWEEN_WAVES);
            self.to_come += 8 + 4 * self.wave;
        }
        let kind = [0, 0, 1, 0, 1, 0, 2][self.to_come as usize % 7].min(self.wave as usize);
        let Kind { radius, speed, health, .. } = KINDS[kind];
        let place = GATE + Vec2::Y * TILE * ((self.to_come % 3) as f32 - 1.0);
        if self.to_come == 0
            || self.next_creep_in > 0.0
            || self.creeps.units_in_circle(place, radius).next().is_some()
        {
            return Ok(());
        }
        let def = UnitDef {
            radius,
            speed,
            priority: kind as u8,
            user_data: kind as u64,
            ..UnitDef::HORDE
        };
        let creep = self.creeps.spawn(place, &def)?;
        self.creeps.send(&[creep], exit())?;
        self.health.resize(self.health.len().max(creep.index() + 1), (0.0, 0.0));
        self.health[creep.index()] = [health * (0.7 + 0.3 * self.wave as f32); 2].into();
        (self.to_come, self.next_creep_in) = (self.to_come - 1, SECONDS_BETWEEN_CREEPS);
        Ok(())
    }

    /// A tower shoots at the creep in range that has the shortest way left.
    fn shoot(&mut self, tower: usize, seconds: f32) -> Result<(), Box<dyn Error>> {
        let tower = &mut self.towers[tower];
        tower.reloads_in -= seconds;
        if tower.reloads_in > 0.0 {
            return Ok(());
        }
        let centre = self.creeps.map().centre_of(tower.cell);
        let way_left = |id: UnitId| self.creeps.remaining_distance(id).unwrap_or(f32::MAX) as u32;
        let in_range = self.creeps.units_in_circle(centre, TOWER_RANGE);
        let Some(creep) = in_range.min_by_key(|creep| way_left(creep.id)) else { return Ok(()) };

        (tower.reloads_in, tower.aim) = (RELOAD_SECONDS, creep.position);
        let health = &mut self.health[creep.id.index()].0;
        *health -= TOWER_DAMAGE;
        if *health > 0.0 {
            self.creeps.push(creep.id, (creep.position - centre).normalize() * KNOCK_BACK)?;
        } else {
            self.creeps.remove(creep.id)?;
            self.gold += 1 + creep.user_data as u32;
        }
        Ok(())
    }
}

fn draw_line(from: Vec2, to: Vec2, width: f32, colour: mq::Color) {
    mq::draw_line(from.x, from.y, to.x, to.y, width, colour);
}

fn fill_tile(cell: Cell, colour: mq::Color) {
    mq::draw_rectangle(cell.x as f32 * TILE, cell.y as f32 * TILE, TILE - 1.0, TILE - 1.0, colour);
}

fn draw(game: &Game) {
    let map = game.creeps.map();
    mq::clear_background(mq::Color::from_hex(0x0c0f15));
    for cell in map.bounds().cells() {
        let colour = match map.cost(cell) {
            Map::WALL => 0x3a4459,
            Map::OPEN => 0x161b25,
            _ => 0x183a35,
        };
        fill_tile(cell, mq::Color::from_hex(colour));
    }
    for Unit { id, drawn_position: at, radius, user_data, .. } in game.creeps.units() {
        let (health, full) = game.health[id.index()];
        mq::draw_circle(at.x, at.y, radius, KINDS[user_data as usize].colour);
        let bar = at - Vec2::new(radius, radius + 3.0);
        draw_line(bar, bar + Vec2::X * 2.0 * radius * health / full, 2.0, mq::WHITE);
    }
    for tower in &game.towers {
        let centre = map.centre_of(tower.cell);
        mq::draw_circle(centre.x, centre.y, 10.0, mq::SKYBLUE);
        draw_line(centre, centre.move_towards(tower.aim, 15.0), 4.0, mq::WHITE);
        if tower.reloads_in > RELOAD_SECONDS - 0.1 {
            draw_line(centre, tower.aim, 1.5, mq::YELLOW);
        }
    }
}

fn draw_plan(game: &Game, cell: Cell, plan: &Plan) {
    let centre = game.creeps.map().centre_of(cell);
    match plan {
        Ok(route) => {
            fill_tile(cell, mq::SKYBLUE.with_alpha(0.4));
            mq::draw_poly_lines(
                centre.x,
                centre.y,
                48,
                TOWER_RANGE,
                0.0,
                1.0,
                mq::SKYBLUE.with_alpha(0.5),
            );
            route
                .array_windows()
                .for_each(|&[a, b]| draw_line(a, b, 2.0, mq::WHITE.with_alpha(0.35)));
        }

        Err(why) => {
            fill_tile(cell, mq::RED.with_alpha(0.5));
            mq::draw_text(why, centre.x - 80.0, centre.y - 24.0, 16.0, mq::WHITE);
        }
    }
}

fn draw_status(game: &Game) {
    let Game { gold, lives, wave, next_wave_in, .. } = game;
    let status = match lives {
        0 => format!("The creeps got through in wave {wave}."),
        _ => format!("Gold {gold}   Lives {lives}   Wave {wave}   Next in {next_wave_in:.0} s"),
    };
    let keys = "click: build for 10   right click: sell   N: next wave   R: back to the start of this wave";
    let top = game.creeps.map().world_size().y;
    mq::draw_text(&status, 12.0, top + 26.0, 32.0, mq::WHITE);
    mq::draw_text(keys, 12.0, top + 47.0, 16.0, mq::GRAY);
}

async fn play() -> Result<(), Box<dyn Error>> {
    let mut game = Game::new()?;
    let mut checkpoint = game.clone();
    while !mq::is_key_pressed(mq::KeyCode::Escape) {
        let cell = game.creeps.map().cell_at(mq::mouse_position().into());
        let plan = game.plan_tower(cell);
        if mq::is_mouse_button_pressed(mq::MouseButton::Left) && matches!(plan, Some(Ok(_))) {
            game.build(cell)?;
        } else if mq::is_mouse_button_pressed(mq::MouseButton::Right) {
            game.sell(cell)?;
        } else if mq::is_key_pressed(mq::KeyCode::N) {
            game.next_wave_in = 0.0;
        } else if mq::is_key_pressed(mq::KeyCode::R) {
            game = checkpoint.clone();
        }
        if game.lives > 0 {
            game.advance(mq::get_frame_time())?;
        }
        if game.wave > checkpoint.wave {
            checkpoint = game.clone();
        }
        draw(&game);
        if let Some(plan) = &plan {
            draw_plan(&game, cell, plan);
        }
        draw_status(&game);
        mq::next_frame().await;
    }
    Ok(())
}

fn main() {
    let window = mq::Conf {
        window_title: "Tower defence".into(),
        window_width: (LEVEL[0].len() as f32 * TILE) as i32,
        window_height: (LEVEL.len() as f32 * TILE + STATUS_HEIGHT) as i32,
        window_resizable: false,
        ..mq::Conf::default()
    };
    macroquad::Window::from_config(window, async {
        if let Err(error) = play().await {
            eprintln!("error: {error}");
        }
    });
}
