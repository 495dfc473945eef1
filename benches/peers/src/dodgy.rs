//! `dodgy_2d` as a game would run it: a neighbour grid, the ten nearest within 2 m, and rayon.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Vec2};
use rayon::prelude::*;

use crate::crowds::{Body, Contender, RADIUS, SPEED, TICK};

const NEIGHBOURS: usize = 10;
const SIGHT: f32 = 2.0;
const OPTIONS: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 1.0, obstacle_time_horizon: 1.0 };

pub struct DodgyCrowd {
    /// Each with its preferred velocity, sorted by square so that neighbours are near in memory.
    agents: Vec<(Agent, Vec2)>,
    sorted: Vec<(Agent, Vec2)>,
    /// Squares along a side, with a margin of one all round.
    side: usize,
    square_starts: Vec<u32>,
    velocities: Vec<Vec2>,
}

impl DodgyCrowd {
    /// Each agent is a position, and its way along x.
    pub fn new(agents: &[(throng::Vec2, f32)], world: f32) -> Self {
        let agent = |&(position, way): &(throng::Vec2, f32)| {
            let position = position.to_array().into();
            (
                Agent {
                    position,
                    velocity: Vec2::ZERO,
                    radius: RADIUS,
                    avoidance_responsibility: 1.0,
                },
                Vec2::X * SPEED * way,
            )
        };
        let agents: Vec<_> = agents.iter().map(agent).collect();
        let side = (world / SIGHT) as usize + 3;
        Self {
            sorted: agents.clone(),
            agents,
            side,
            square_starts: Vec::new(),
            velocities: Vec::new(),
        }
    }

    fn square(&self, position: Vec2) -> usize {
        let along = |x: f32| ((x / SIGHT) as usize + 1).min(self.side - 2);
        along(position.y) * self.side + along(position.x)
    }

    fn sort_into_squares(&mut self) {
        let mut starts = std::mem::take(&mut self.square_starts);
        starts.clear();
        starts.resize(self.side * self.side + 2, 0);
        self.agents.iter().for_each(|(agent, _)| starts[self.square(agent.position) + 2] += 1);
        (1..starts.len()).for_each(|square| starts[square] += starts[square - 1]);
        for entry in &self.agents {
            let next = &mut starts[self.square(entry.0.position) + 1];
            self.sorted[*next as usize] = entry.clone();
            *next += 1;
        }
        std::mem::swap(&mut self.agents, &mut self.sorted);
        self.square_starts = starts;
    }

    fn avoid<'a>(
        &'a self,
        index: usize,
        near: &mut Vec<(u32, u32)>,
        nearest: &mut Vec<Cow<'a, Agent>>,
    ) -> Vec2 {
        let (agent, preferred) = &self.agents[index];
        let square = self.square(agent.position);
        near.clear();
        for middle in [square - self.side, square, square + self.side] {
            for other in self.square_starts[middle - 1]..self.square_starts[middle + 2] {
                let squared =
                    self.agents[other as usize].0.position.distance_squared(agent.position);
                if squared < SIGHT * SIGHT && other as usize != index {
                    near.push((squared.to_bits(), other));
                }
            }
        }
        if near.len() > NEIGHBOURS {
            near.select_nth_unstable(NEIGHBOURS);
            near.truncate(NEIGHBOURS);
        }
        nearest.clear();
        nearest
            .extend(near.iter().map(|&(_, other)| Cow::Borrowed(&self.agents[other as usize].0)));
        agent.compute_avoiding_velocity(
            nearest,
            &[],
            *preferred,
            preferred.length(),
            TICK,
            &OPTIONS,
        )
    }
}

impl Contender for DodgyCrowd {
    fn step(&mut self) {
        self.sort_into_squares();
        let mut velocities = std::mem::take(&mut self.velocities);
        (0..self.agents.len())
            .into_par_iter()
            .map_init(<_>::default, |(near, nearest), index| self.avoid(index, near, nearest))
            .collect_into_vec(&mut velocities);
        self.agents.par_iter_mut().zip(&velocities).for_each(|((agent, _), &velocity)| {
            agent.velocity = velocity;
            agent.position += velocity * TICK;
        });
        self.velocities = velocities;
    }

    fn bodies(&self) -> Vec<Body> {
        let body = |(agent, preferred): &(Agent, Vec2)| Body {
            position: agent.position.to_array().into(),
            pace: agent.velocity.x * preferred.x.signum(),
        };
        self.agents.iter().map(body).collect()
    }
}
