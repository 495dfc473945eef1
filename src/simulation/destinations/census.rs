//! Tells segmented fields where their units are.

use crate::crowd::Crowd;
use crate::nav::Destination;

/// No unit goes farther than this many cells between two counts, nor waits more ticks for one.
const LONGEST_WALK: f32 = 16.0;
const MOST_TICKS: u32 = 20;

/// Returns the ticks until the next is due.
pub(super) fn take(places: &mut [Option<Destination>], crowd: &Crowd) -> u32 {
    places
        .iter_mut()
        .flatten()
        .filter_map(|place| place.segments.as_mut())
        .for_each(|segments| segments.begin_census());
    let mut longest_step = 0.0_f32;
    for member in crowd.bound_members() {
        if let Some(Destination { segments: Some(segments), field, .. }) =
            &mut places[member.destination]
        {
            longest_step = longest_step.max(member.step);
            // One that gains ground is on its field, which spares most units a look at it.
            let is_covered = || {
                member.is_getting_on
                    || field.as_ref().is_some_and(|field| field.cost(member.cell).is_some())
            };
            segments.count(member.cell, member.best_cost, is_covered);
        }
    }
    ((LONGEST_WALK / longest_step) as u32).clamp(1, MOST_TICKS)
}
