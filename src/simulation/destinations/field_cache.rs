//! Keeps the fields' memory within a budget, by dropping what can be worked out again.

use std::collections::HashSet;

use crate::crowd::Crowd;
use crate::nav::Destination;
use crate::nav::field::{FlowField, tile_of};

pub(super) fn held_by(places: &[Option<Destination>]) -> usize {
    places.iter().flatten().map(Destination::memory).sum()
}

/// Costs go first, since units read only directions. Then go the directions where no unit stands.
pub(super) fn trim<'a>(
    places: &mut [Option<Destination>],
    coming: impl Iterator<Item = &'a mut FlowField>,
    crowd: &Crowd,
    budget: usize,
) {
    let mut held = held_by(places);
    for field in coming {
        if held + field.memory() > budget {
            field.fold();
        }
        held += field.memory();
    }
    for field in places.iter_mut().flatten().flat_map(Destination::fields) {
        if held <= budget {
            return;
        }
        held -= field.memory();
        field.fold();
        held += field.memory();
    }
    if held > budget {
        let (mut in_use, mut last) = (HashSet::new(), None);
        for place in crowd.bound_members().map(|member| (member.destination, tile_of(member.cell)))
        {
            in_use.extend((last.replace(place) != Some(place)).then_some(place));
        }
        for (index, place) in places.iter_mut().enumerate() {
            for field in place.iter_mut().flat_map(Destination::fields) {
                field.drop_signposts(|tile| in_use.contains(&(index, tile)));
            }
        }
    }
}
