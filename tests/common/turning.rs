//! Scenes in each of their eight mirrorings and rotations.

use throng::Vec2;
use toml::Value;

/// The bits of `way` mirror x, mirror y, and swap the two.
pub fn turned(text: &str, way: u64) -> String {
    let mut scene: Value = toml::from_str(text).unwrap();
    let number = |value: &Value| value.as_float().or(value.as_integer().map(|n| n as f64)).unwrap();
    let extent = [0, 1].map(|axis| number(&scene["map"]["extent"][axis]));
    let swapped = |[x, y]: [f64; 2]| if way & 4 == 0 { [x, y] } else { [y, x] };
    for_each_point(&mut scene, &|point| {
        let mirrored = [0, 1].map(|axis| match way >> axis & 1 {
            0 => number(&point[axis]),
            _ => extent[axis] - number(&point[axis]),
        });
        *point = swapped(mirrored).map(Value::Float);
    });
    scene["map"]["extent"] = swapped(extent).to_vec().into();
    toml::to_string(&scene).unwrap()
}

/// Every array of numbers in these scenes holds coordinates.
fn for_each_point(value: &mut Value, visit: &impl Fn(&mut [Value; 2])) {
    match value {
        Value::Table(table) => table.iter_mut().for_each(|(_, item)| for_each_point(item, visit)),
        Value::Array(items) if items.iter().all(|item| item.is_float() || item.is_integer()) => {
            items.as_chunks_mut().0.iter_mut().for_each(visit)
        }
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_point(item, visit)),
        _ => {}
    }
}

/// Where a point of a turned scene of this `size` is in the original.
pub fn upright(point: Vec2, size: Vec2, way: u64) -> Vec2 {
    let [x, y] = [0, 1].map(|axis| {
        let turned = if way & 4 == 0 { axis } else { 1 - axis };
        if way >> axis & 1 == 0 { point[turned] } else { size[turned] - point[turned] }
    });
    Vec2::new(x, y)
}
