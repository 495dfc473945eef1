//! The places that a map's objects mark.

use std::collections::HashMap;
use std::fmt::Display;

use tiled::Object;

use super::canvas::Scale;
use super::sheets::Sheet;
use super::{meaning, outline};
use crate::formats::{LoadError, MapObject, Role, quoted};
use crate::map::Rect;

/// Each spawn area may lead to every goal.
const MOST_WITH_A_ROLE: usize = 2000;

pub(super) fn blame(object: &Object, cause: impl Display) -> LoadError {
    LoadError::new(match object.name.as_str() {
        "" => format!("object {}: {cause}", object.id()),
        name => format!("object {} ({}): {cause}", object.id(), quoted(name)),
    })
}

pub(super) fn role(sheet: &Sheet, object: &Object) -> Option<Role> {
    let of_tile = || Role::named(&object.get_tile()?.get_tile()?.user_type);
    Role::named(&object.user_type).or(Role::named(&object.name)).or_else(of_tile).or(sheet.role)
}

/// The objects that have a name or a role, or are a spawn area's goal.
pub(super) fn collect(sheets: &[Sheet], scale: Scale) -> Result<Vec<MapObject>, LoadError> {
    let all = sheets.iter().flat_map(|sheet| sheet.objects().map(move |object| (sheet, object)));
    let all: Vec<(&Sheet, Object)> = all.collect();
    // A property refers to an object by its id, or people type its name. The first of either wins.
    let ids = all.iter().enumerate().rev().map(|(index, (_, it))| (it.id().to_string(), index));
    let names =
        all.iter().enumerate().rev().map(|(index, (_, it))| (it.name.to_lowercase(), index));
    let index: HashMap<String, usize> = names.chain(ids).collect();

    let mut objects = Vec::new();
    for (sheet, object) in &all {
        let [min, max] = outline::footprint(object).mapped(scale.to_cells(sheet)).bounds();
        let area = Rect { min: min.as_vec2(), max: max.as_vec2() };
        let (role, mut count, mut goal) = (role(sheet, object), None, None);
        if role == Some(Role::Spawn) {
            count = meaning::whole(&object.properties, "count", u32::MAX.into())
                .map_err(|cause| blame(object, cause))?;
            // Tiled saves a reference that is not set as 0.
            if let Some(name) = meaning::value(&object.properties, "goal").filter(|it| *it != "0") {
                let cause = || format!("its `goal` is {}, but no object is that", quoted(name));
                goal =
                    Some(*index.get(&name.to_lowercase()).ok_or_else(|| blame(object, cause()))?);
            }
        }
        objects.push(MapObject { name: object.name.clone(), role, area, count, goal });
    }
    if objects.iter().filter(|object| object.role.is_some()).count() > MOST_WITH_A_ROLE {
        let cause = format!("a Tiled map holds up to {MOST_WITH_A_ROLE} spawn areas and goals");
        return Err(LoadError::new(cause));
    }
    Ok(without_anonymous(objects))
}

fn without_anonymous(objects: Vec<MapObject>) -> Vec<MapObject> {
    let mut kept: Vec<bool> =
        objects.iter().map(|object| object.role.is_some() || !object.name.is_empty()).collect();
    objects.iter().filter_map(|object| object.goal).for_each(|goal| kept[goal] = true);
    let count_before = |count: &mut usize, &is_kept: &bool| {
        Some(std::mem::replace(count, *count + usize::from(is_kept)))
    };
    let new_index: Vec<usize> = kept.iter().scan(0, count_before).collect();
    let objects = objects.into_iter().zip(kept).filter(|(_, is_kept)| *is_kept);
    objects.map(|(it, _)| MapObject { goal: it.goal.map(|goal| new_index[goal]), ..it }).collect()
}
