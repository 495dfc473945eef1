//! DetourCrowd on a navigation mesh of one square, with its cheapest sampling of velocities.
//!
//! It is C++, so every call is unsafe. Each pointer here comes from its allocator and lives until
//! the drop, or borrows an array that outlives the call.

use std::ptr::null_mut;

use recastnavigation_sys::*;
use throng::Vec2;

use crate::crowds::{Body, Contender, RADIUS, SPEED, TICK};

pub struct DetourCrowd {
    mesh: *mut dtNavMesh,
    crowd: *mut dtCrowd,
    /// 1 or -1 for each agent.
    ways: Vec<f32>,
}

impl DetourCrowd {
    /// Its grid keeps up to four entries an agent, under indices of 16 bits.
    pub const MOST_AGENTS: usize = u16::MAX as usize / 4;

    /// Each agent is a position, and its way along x.
    pub fn new(agents: &[(Vec2, f32)], side: u16) -> Self {
        let (mesh, crowd) = (square_mesh(side), unsafe { dtAllocCrowd() });
        let parameters = dtCrowdAgentParams {
            radius: RADIUS,
            height: 2.0,
            maxAcceleration: 8.0,
            maxSpeed: SPEED,
            collisionQueryRange: 2.0,
            pathOptimizationRange: 1.0,
            separationWeight: 0.0,
            updateFlags: UpdateFlags_DT_CROWD_OBSTACLE_AVOIDANCE as u8,
            obstacleAvoidanceType: 0,
            queryFilterType: 0,
            userData: null_mut(),
        };
        unsafe {
            let crowd = &mut *crowd;
            assert!(crowd.init(agents.len() as i32, RADIUS, mesh));
            let sampling = dtObstacleAvoidanceParams {
                adaptiveDivs: 5,
                adaptiveRings: 2,
                adaptiveDepth: 1,
                ..crowd.getObstacleAvoidanceParams(0).read()
            };
            crowd.setObstacleAvoidanceParams(0, &sampling);
            for &(position, way) in agents {
                let index = crowd.addAgent([position.x, 0.0, position.y].as_ptr(), &parameters);
                assert!(crowd.requestMoveVelocity(index, [way * SPEED, 0.0, 0.0].as_ptr()));
            }
        }
        Self { mesh, crowd, ways: agents.iter().map(|agent| agent.1).collect() }
    }
}

fn square_mesh(side: u16) -> *mut dtNavMesh {
    const NO_NEIGHBOUR: u16 = u16::MAX;
    let corners = [[0, 0, 0], [0, 0, side], [side, 0, side], [side, 0, 0]];
    let polygon = [[0, 1, 2, 3], [NO_NEIGHBOUR; 4]];
    let (flags, areas, mut data, mut size) = ([1], [0], null_mut(), 0);
    unsafe {
        let mut parameters = dtNavMeshCreateParams {
            verts: corners.as_flattened().as_ptr(),
            vertCount: 4,
            polys: polygon.as_flattened().as_ptr(),
            polyFlags: flags.as_ptr(),
            polyAreas: areas.as_ptr(),
            polyCount: 1,
            nvp: 4,
            bmax: [side.into(), 2.0, side.into()],
            walkableHeight: 2.0,
            walkableClimb: 1.0,
            cs: 1.0,
            ch: 1.0,
            ..std::mem::zeroed()
        };
        assert!(dtCreateNavMeshData(&mut parameters, &mut data, &mut size));
        let mesh = dtAllocNavMesh();
        assert_eq!((*mesh).init1(data, size, dtTileFlags_DT_TILE_FREE_DATA as i32), DT_SUCCESS);
        mesh
    }
}

impl Contender for DetourCrowd {
    fn step(&mut self) {
        unsafe { (*self.crowd).update(TICK, null_mut()) }
    }

    fn bodies(&self) -> Vec<Body> {
        let body = |(index, way): (i32, &f32)| {
            let agent = unsafe { &*(*self.crowd).getAgent(index) };
            Body { position: Vec2::new(agent.npos[0], agent.npos[2]), pace: agent.vel[0] * way }
        };
        (0..).zip(&self.ways).map(body).collect()
    }
}

impl Drop for DetourCrowd {
    fn drop(&mut self) {
        unsafe {
            dtFreeCrowd(self.crowd);
            dtFreeNavMesh(self.mesh);
        }
    }
}
